"""Assembling the two bash libraries from their templates, and putting them in a folder."""

import re
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from commands.backups import write_keeping_backup
from commands.shell.flavours import Flavour
from statemachine.states import TERMINALS, State

_TEMPLATES = Path(__file__).with_name("templates")
_PACKAGES = Path(__file__).parents[2]
_MACHINE = "workflow-state-machine.sh"
# Each library gets its own copy of `common`, so that it works without the other.
_LIBRARIES = {
    _MACHINE: (
        "machine-head",
        "common",
        "states",
        "history",
        "init",
        "transition",
        "checkpoints",
        "machine-foot",
    ),
    "workflow-scope-detection.sh": ("scope-head", "common", "scope"),
}


def install_shell(folder: Path) -> list[Path]:
    """Write both libraries into `folder`, and return the backups made of what they replace."""
    folder.mkdir(parents=True, exist_ok=True)
    scripts = {name: _render(parts, Flavour.of(folder)) for name, parts in _LIBRARIES.items()}
    backups = (write_keeping_backup(folder / name, text, 0o755) for name, text in scripts.items())
    return list(filter(None, backups))


def overlooked_folder(folder: Path) -> Path | None:
    """Return December's folder if it lies in `folder` and still holds the original's library."""
    library = folder / "workflow" / _MACHINE
    original = library.is_file() and b"_wfsm_ask" not in library.read_bytes()
    return library.parent if original else None


def _render(parts: tuple[str, ...], flavour: Flavour) -> bytes:
    values = {
        "PYTHON": shlex.quote(sys.executable),
        "PACKAGES": shlex.quote(str(_PACKAGES)),
        "FLAVOUR": flavour,
        "STATES": " ".join(State),
        "SCOPES": " ".join(flavour.scopes),
        "TABLE": _pairs(flavour.table),
        "TERMINALS": _pairs(TERMINALS),
    }
    template = "\n".join((_TEMPLATES / f"{part}.sh").read_text("utf-8") for part in parts)
    script = re.sub("@([A-Z]+)@", lambda mark: values[mark[1]], template)
    return script.encode(errors="surrogateescape")


def _pairs(mapping: Mapping[Any, str]) -> str:
    return "\n    ".join(f'[{key}]="{value}"' for key, value in mapping.items())
