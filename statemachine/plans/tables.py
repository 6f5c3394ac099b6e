"""Tables of progress, such as `| Phase 2 | Parser | ✅ Done |`."""

import re
from collections import defaultdict

from statemachine.plans.labels import label_of

# For a unit's word and number, the line and the column of each cell that holds its status.
StatusCells = dict[tuple[str, str], list[tuple[int, int]]]

_CELL = re.compile(r"\|[ *`]*([^|]*)")


def status_cells(lines: list[str]) -> StatusCells:
    """Read the tables that have a "Status" column and name a unit in the first."""
    found: StatusCells = defaultdict(list)
    header: list[str] = []
    for index, line in enumerate(lines):
        cells = list(_CELL.finditer(line)) if line.startswith("|") else []
        if not cells or not header:
            header = [cell[1].strip(" *").lower() for cell in cells]
        elif "status" in header[: len(cells)]:
            first = cells[0][1].strip(" *")
            label = label_of(f"{header[0]} {first}") or label_of(first)
            if label and label.word:
                column = cells[header.index("status")].start(1)
                found[label.word, label.number].append((index, column))
    return found
