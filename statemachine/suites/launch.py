"""A test command being fitted with probes, before it starts."""

import os
from dataclasses import dataclass
from pathlib import Path

PROBES = Path(__file__).with_name("probes")


@dataclass
class Launch:
    command: str
    workdir: Path
    env: dict[str, str]
    scratch: Path  # Outside the project, and removed after the run.

    def prepend(self, variable: str, value: str, separator: str = os.pathsep) -> None:
        self.env[variable] = separator.join(filter(None, (value, self.env.get(variable))))

    def install(self, probe: str, name: str) -> Path:
        """Copy a file from `probes/` to `name` in the scratch folder."""
        return self.write(name, (PROBES / probe).read_text())

    def write(self, name: str, text: str) -> Path:
        path = self.scratch / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path
