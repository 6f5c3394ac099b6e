import shutil
import sys
import tomllib

import pytest

from classifiers import Classification, Scope
from classifiers.plugins import ENTRY_POINT_GROUP, PluginFailed, installed_plugins
from classifiers.rules.topics import topics_for
from classifiers.stage import classify
from tests.support.programs import REPO

EXAMPLE = REPO / "examples/classifier_plugin"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lay a package out as an installer would, in a folder on the path, and return the folder."""
    site = tmp_path / "site"

    def lay_out(entry_points):
        record = site / "plugin-1.0.dist-info"
        record.mkdir(parents=True)
        (record / "METADATA").write_text("Metadata-Version: 2.1\nName: plugin\nVersion: 1.0\n")
        lines = [f"{name} = {target}" for name, target in entry_points.items()]
        (record / "entry_points.txt").write_text("\n".join([f"[{ENTRY_POINT_GROUP}]", *lines]))
        monkeypatch.setenv("PYTHONPATH", str(site))
        monkeypatch.syspath_prepend(site)
        installed_plugins.cache_clear()
        return site

    yield lay_out
    installed_plugins.cache_clear()
    sys.modules.pop("faulty", None)


def test_the_example_package_is_selected_through_the_variable(install, wfsm_process, monkeypatch):
    package = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    shutil.copy(EXAMPLE / "ticket_tags.py", install(package["entry-points"][ENTRY_POINT_GROUP]))
    monkeypatch.setenv("WORKFLOW_CLASSIFICATION_MODE", "TICKET_TAGS")

    found = wfsm_process("classify", "[spike] fix the login", "--json").json

    assert (found["workflow_type"], found["source"]) == ("research-only", "ticket-tags")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import not_installed", "cannot be loaded: ModuleNotFoundError"),
        ("", "cannot be loaded: AttributeError"),
        ("classify = 3", "raised TypeError"),
        ("def classify(text): raise KeyError('model')", "raised KeyError: 'model'"),
        ("def classify(text): raise SystemExit(0)", "raised SystemExit"),
        ("def classify(text): return 42", "it is int, not an object"),
        ("def classify(text): return {'workflow_type': 'ship'}", "Unknown scope 'ship'"),
    ],
)
def test_a_faulty_plug_in_gets_an_error_that_names_it(install, wfsm, source, cause):
    (install({"house-rules": "faulty:classify"}) / "faulty.py").write_text(source)

    done = wfsm("classify", "fix the login", "--mode", "house-rules")

    assert done.code == 1
    assert done.err.startswith("wfsm: The classifier plug-in 'house-rules' ")
    assert cause in done.err


def test_a_plug_in_cannot_take_a_built_in_name(install):
    install({"regex-only": "faulty:classify"})

    assert classify("fix the login", mode="regex-only").source == "rules"


def test_a_misspelt_plug_in_is_suggested(install, wfsm):
    install({"house-rules": "faulty:classify"})

    assert "Did you mean 'house-rules'?" in wfsm("classify", "x", "--mode", "house-rule").err


def test_a_callable_wins_over_the_mode_and_its_answer_is_completed():
    def cautious(text):
        return Classification(Scope.RESEARCH_ONLY, 0.5)

    found = classify("fix the login", mode="llm-only", classifier=cautious)

    assert (found.workflow_type, found.source) == ("research-only", "cautious")
    assert found.research_topics == topics_for("fix the login")


def test_a_callable_object_is_named_for_its_class_and_keeps_its_traceback():
    class Broken:
        def __call__(self, text):
            raise OSError("no weights")

    with pytest.raises(PluginFailed, match="'Broken' raised OSError") as caught:
        classify("fix the login", classifier=Broken())

    assert isinstance(caught.value.__cause__, OSError)


@pytest.mark.parametrize("command", ["classify", "init"])
def test_what_a_plug_in_prints_stays_out_of_the_result(install, wfsm_process, command):
    (install({"loud": "loud:classify"}) / "loud.py").write_text(
        "print('loading')\n"
        "def classify(text): print('thinking'); return {'workflow_type': 'research-only'}"
    )

    done = wfsm_process(command, "fix the login", "--mode", "loud", "--json")

    assert "research-only" in done.json.values()
    assert done.err == "loading\nthinking\n"
