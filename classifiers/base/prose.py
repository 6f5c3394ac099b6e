"""Finding the JSON in what an agent wrote: behind a prefix, in a code fence, among sentences."""

import json
import re
from typing import NamedTuple

from classifiers.base.text import MAX_NESTING, parse_json

# Reporting a fault costs the decoder a pass over the text, so this bound keeps the search linear.
MAX_FALSE_STARTS = 100

_OPENING = re.compile(r'\{\s*"|\[\s*\{\s*"')
_DECODER = json.JSONDecoder()


class Embedded(NamedTuple):
    lead_in: str  # The prose since the value before.
    value: object


def find_json(text: str) -> list[Embedded]:
    """Return the outermost objects, and lists of objects, in `text`.

    Raises ValueError, with the first fault, if there is none. The whole parts of a value that
    was cut off are never returned in its place.
    """
    found: list[Embedded] = []
    faults: list[str] = []
    position = 0
    while len(faults) < MAX_FALSE_STARTS and (opening := _OPENING.search(text, position)):
        try:
            _, end = _DECODER.raw_decode(text, opening.start())
        except json.JSONDecodeError as error:
            faults.append(f"its JSON is broken or cut off ({error})")
            position = error.pos
        except RecursionError:
            raise ValueError(f"nested more than {MAX_NESTING} levels deep") from None
        else:
            value = parse_json(text[opening.start() : end])  # For its limit on nesting.
            found.append(Embedded(text[position : opening.start()], value))
            position = end
    if not found:
        raise ValueError(faults[0] if faults else "it holds no JSON object")
    return found
