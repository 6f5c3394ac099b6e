"""A test command being fitted with probes, before it starts."""

import os
import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

PROBES = Path(__file__).with_name("probes")

# A version manager may look the program up again and find this script. It then gets the old PATH.
_STAND_IN = """#!/bin/sh
real={real}
[ "$WFSM_STAND_IN" = "$$ $0" ] && PATH={path}
export WFSM_STAND_IN="$$ $0"
if [ "$WFSM_PROBE" = {scratch} ]; then
{script}
fi
exec "$real" "$@"
"""


@dataclass
class Launch:
    command: str
    workdir: Path
    env: dict[str, str]
    scratch: Path  # Outside the project, and removed after the run.

    def prepend(self, variable: str, value: str, separator: str = os.pathsep) -> None:
        self.env[variable] = separator.join(filter(None, (value, self.env.get(variable))))

    def write(self, name: str, text: str) -> Path:
        path = self.scratch / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def add_python(self, *probes: str) -> None:
        """Let any Python that the command starts import these modules from `probes/`."""
        folder = self.scratch / "python"
        if not folder.exists():
            self.prepend("PYTHONPATH", str(folder))
        for name in ("wfsm_report.py", *probes):
            self.write(f"python/{name}", (PROBES / name).read_text())

    def intercept(self, program: str, script: str) -> None:
        """Run some lines of shell whenever `program` starts. `$real` names the program itself."""
        path = self.env.get("PATH", os.defpath)
        if real := shutil.which(program, path=path):
            values = {"real": real, "path": path, "scratch": str(self.scratch)}
            quoted = {name: shlex.quote(value) for name, value in values.items()}
            stand_in = self.write(f"{program}/{program}", _STAND_IN.format(script=script, **quoted))
            stand_in.chmod(0o755)
            self.env["PATH"] = f"{stand_in.parent}{os.pathsep}{path}"

    def intercept_tests(self, program: str, module: str) -> None:
        """Hand `PROGRAM test ...` to the function `main(argv)` in one of wfsm's own modules."""
        home = str(PROBES.parents[2])
        code = f"import sys; sys.path.insert(0, {home!r}); from {module} import main; "
        python = shlex.join([sys.executable, "-I", "-c", code + "sys.exit(main(sys.argv[1:]))"])
        self.intercept(program, f'case " $* " in *" test "*) exec {python} "$real" "$@" ;; esac')
