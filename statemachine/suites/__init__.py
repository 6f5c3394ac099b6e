"""Finding a project's test command, running it, and reading its results test by test."""

from classifiers.base.exports import load_export

TYPE_CHECKING = False  # Type checkers take this as typing's, which a hook cannot afford to import.
if TYPE_CHECKING:
    from statemachine.suites.detect import detect_test_command, other_suites
    from statemachine.suites.file_kinds import FileKind, is_test_file, kind_of_file
    from statemachine.suites.results import Case, Ending, Outcome, Suite, SuiteResult
    from statemachine.suites.run import run_suite

__all__ = [
    "Case",
    "Ending",
    "FileKind",
    "Outcome",
    "Suite",
    "SuiteResult",
    "detect_test_command",
    "is_test_file",
    "kind_of_file",
    "other_suites",
    "run_suite",
]

_HOMES = {
    "Case": "statemachine.suites.results",
    "Ending": "statemachine.suites.results",
    "FileKind": "statemachine.suites.file_kinds",
    "Outcome": "statemachine.suites.results",
    "Suite": "statemachine.suites.results",
    "SuiteResult": "statemachine.suites.results",
    "detect_test_command": "statemachine.suites.detect",
    "is_test_file": "statemachine.suites.file_kinds",
    "kind_of_file": "statemachine.suites.file_kinds",
    "other_suites": "statemachine.suites.detect",
    "run_suite": "statemachine.suites.run",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        return load_export(__name__, _HOMES, name)
