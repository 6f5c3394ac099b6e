"""`cargo test`: cargo's JSON names the targets, and the tests' own text gives their results."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from statemachine.suites.launch import Launch
from statemachine.suites.probes import wfsm_report
from statemachine.suites.reports import COLOUR
from statemachine.suites.results import Suite
from statemachine.suites.runners.libtest import Harness

_NO_RESULTS = {"--no-run", "--list", "--help", "-h", "--message-format", "--format"}
_TARGET_FLAG = re.compile(r"--(lib|doc|bins?|tests?|examples?|bench(es)?)(=.*)?")
_NEEDLESS = ("-q", "--quiet", "--no-fail-fast")  # Quiet runs print dots in place of names.
_NO_SUCH_TARGET = re.compile(r"error: no \w+ targets? (named|found)")
_BINARY = re.compile(r" +(?:Running (?:.*[(/]|`\S*/)([\w-]+-[0-9a-f]{16})\b|Doc-tests )")


def attach(launch: Launch, _: Suite) -> None:
    launch.intercept_tests("cargo", __name__)


def main(argv: list[str]) -> int:
    """Stand in for `cargo [+TOOLCHAIN] test ...`."""
    at = argv.index("test") if "test" in argv else 0
    cargo, words = argv[:at], [word for word in argv[at + 1 :] if word not in _NEEDLESS]
    only = wfsm_report.selection()
    wfsm_report.hide_from_tests()
    is_test = at and all(word.startswith(("+", "-")) for word in cargo[1:])
    if not is_test or _NO_RESULTS & {word.partition("=")[0] for word in words}:
        os.execv(argv[0], argv)

    cargo = [word for word in cargo if word not in _NEEDLESS]
    run = Run(cargo, *_layout(cargo, words), wfsm_report.Writer("cargo"))
    may_divide = bool(run.targets) and not any(map(_TARGET_FLAG.fullmatch, words))
    narrowed = may_divide and only is not None
    exit_code = 0 if narrowed else run.test(words)
    # One target that does not compile stops them all, unless each is asked for by itself.
    if narrowed or (may_divide and run.broken):
        run.divided = True
        rest = [word for word in words if word != "--all-targets"]
        for flag, file in run.targets:
            if only is None or _is_wanted(flag, file, only, run.root):
                code = run.test([flag, *rest], file if flag.startswith("--test") else None)
                exit_code = exit_code or code
    if not run.cut_short:
        run.writer.finish(narrowed=narrowed)
    return exit_code


def _layout(cargo: list[str], words: list[str]) -> tuple[Path, list[tuple[str, str]]]:
    """Return the workspace's folder, and the flag and source of each target that has tests."""
    manifest = re.search(r"(?:^|\0)--manifest-path[=\0]([^\0]+)", "\0".join(words))
    command = [*cargo, "metadata", "--no-deps", "--format-version=1"]
    command += ["--manifest-path", manifest[1]] if manifest else []
    done = subprocess.run(command, capture_output=True)
    if done.returncode:
        return Path.cwd(), []
    about = json.loads(done.stdout)
    targets = {}
    for target in (target for package in about["packages"] for target in package["targets"]):
        kind, file = target["kind"][0], target["src_path"]
        if target["test"] and not target.get("required-features"):
            named = kind in ("test", "bin", "example", "bench")
            targets[f"--{kind}={target['name']}" if named else "--lib"] = file
        if target["doctest"] and "--all-targets" not in words:
            targets["--doc"] = file
    return Path(about["workspace_root"]), list(targets.items())


def _is_wanted(flag: str, file: str, only: set[str], root: Path) -> bool:
    if flag.startswith("--test"):  # The files beside a `main.rs` are its modules.
        folder = file.removesuffix("main.rs") if file.endswith("/main.rs") else file
        return any(wanted.startswith(folder) for wanted in only)
    return any(re.search(r"(^|/)src/.*\.rs$", os.path.relpath(wanted, root)) for wanted in only)


@dataclass
class Run:
    cargo: list[str]
    root: Path
    targets: list[tuple[str, str]]
    writer: wfsm_report.Writer
    broken: dict[str, str] = field(default_factory=dict)  # Sources that do not compile, and why.
    divided: bool = False  # Whether the targets are being asked for one by one.
    cut_short: bool = False

    def test(self, words: list[str], source: str | None = None) -> int:
        """Run cargo once. If anything fails to compile, so does `source`."""
        command = [*self.cargo, "test", "--no-fail-fast", "--message-format=json", *words]
        sources: dict[str, str] = {}
        harness = Harness(self.root, None, self.writer)
        self.broken = {}
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
            for raw in process.stdout or ():
                line = COLOUR.sub("", raw.decode(errors="replace"))
                if line.startswith('{"reason":"'):
                    line = self.read_build(line, sources)
                elif self.divided and _NO_SUCH_TARGET.match(line):
                    process.communicate()
                    return 0  # It belongs to a package that the command leaves out.
                elif binary := _BINARY.match(line):
                    self.cut_short |= harness.running
                    harness = Harness(self.root, sources.get(binary[1]), self.writer)
                else:
                    harness.read(line)
                sys.stdout.buffer.write(line.encode(errors="replace"))
                sys.stdout.buffer.flush()
        self.cut_short |= harness.running
        for file, error in self.broken.items():
            for each in filter(None, (file, source)):
                self.writer.add(each, "", "failed", error)
        return process.returncode

    def read_build(self, line: str, sources: dict[str, str]) -> str:
        """Take in one of cargo's messages, and return what it would have printed for it."""
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            return line
        match message:
            case {"executable": str(binary), "target": {"src_path": str(file)}}:
                sources[Path(binary).name] = file
            case {
                "message": {"rendered": str(text), "level": level},
                "target": {"src_path": str(file)},
            }:
                if level == "error":
                    self.broken.setdefault(file, text)
                return text
        return ""
