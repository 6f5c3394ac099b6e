"""The settings of the classifier stage, which the judgments share."""

import os
from pathlib import Path

from classifiers.base.bounds import Seconds, Share
from classifiers.base.errors import choose, unknown, warn
from classifiers.base.project import project_root, wfsm_home
from classifiers.base.records import Value, field

BACKENDS = ("auto", "api", "cli", "codex", "gemini", "opencode")
_PREFIX = "WORKFLOW_CLASSIFICATION_"
_READ_BY_THE_SHELL = "TEST_MODE"  # The bash drop-in's own variable.


class ClassifierSettings(Value):
    """Each field but `home` is a key under `[classifier]` and, in capitals, a variable."""

    mode: str = "hybrid"
    confidence_threshold: Share = 0.7
    timeout: Seconds = 10.0
    model: str = "claude-haiku-4-5-20251001"
    backend: str = "auto"
    debug: bool = False
    # Where the log, the cache and the rate limit live. With None, nothing touches the disk.
    home: Path | None = field(default=None, metadata={"own": True})

    @property
    def root(self) -> Path:
        """The project that these settings are for: the current one, unless `home` is another's."""
        current, home = project_root(), self.home
        is_anothers = home and home.name == ".wfsm" and home != Path(wfsm_home(current))
        return home.parent if home and is_anothers else Path(current)


def load_classifier_settings(
    *, mode: str | None = None, root: Path | None = None, start: Path | None = None
) -> ClassifierSettings:
    """Settle the settings: `mode`, then the environment, then the project's `wfsm.toml`.

    The files are those from `root` down to `start`; with neither, down to the current folder.
    The mode is returned as typed, because only the plug-in registry knows every name.
    """
    from classifiers.base.config import check_table, read_configs, validate_settings

    start, root = start or root or Path.cwd(), root or Path(project_root())
    values: dict[str, object] = {}
    origins: dict[str, str] = {}
    for path, config in read_configs(root, start).items():
        where = f"[classifier] of {path}"
        table = check_table(config.get("classifier", {}), ClassifierSettings, where)
        values |= table
        origins |= {key: f"{key} in {where}" for key in table}
    keys = [key for key in vars(ClassifierSettings()) if key != "home"]
    _warn_of_other_variables([key.upper() for key in keys])
    for key in keys:
        if typed := os.environ.get(_PREFIX + key.upper(), "").strip():
            values[key], origins[key] = typed, _PREFIX + key.upper()
    if mode is not None:
        values["mode"] = mode
    values["backend"] = choose("backend", str(values.get("backend", "auto")), BACKENDS)
    values["home"] = wfsm_home(str(root))
    return validate_settings(ClassifierSettings, values, origins)


def _warn_of_other_variables(known: list[str]) -> None:
    """Point out a likely typo. It is no error, as a script may have such a variable of its own."""
    for variable in os.environ:
        name = variable.removeprefix(_PREFIX)
        if variable.startswith(_PREFIX) and name not in (*known, _READ_BY_THE_SHELL):
            hint = unknown("setting", name, known).hint
            warn(f"{variable} is ignored, as no setting is called {name}. {hint}")
