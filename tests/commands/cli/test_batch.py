import itertools
import json
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers import BadInput
from classifiers.settings import ClassifierSettings
from commands.cli.batch import map_in_order, workers_for
from commands.cli.rows import MAX_LINE_CHARACTERS, read_rows

CLEAN = '{"id": 7, "text": "café"}\n[bug] login fails\n'


def requests_in(data, project):
    (project / "rows").write_bytes(data)
    results = []
    for row in read_rows("rows"):
        try:
            results.append(row.request())
        except BadInput as error:
            results.append(error)
    return results


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        b"\xfe\xff" + CLEAN.encode("utf-16-be"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", "  \n\n \n\ufeff").encode(),
        CLEAN.replace("text", "Text").rstrip().encode(),
        f"```jsonl\n{CLEAN}```\n".encode(),
    ],
    ids=["clean", "bom", "utf-16", "utf-16-be", "crlf", "cr", "joined-files", "capitals", "fence"],
)
def test_a_file_reads_the_same_however_it_was_saved(project, data):
    assert requests_in(data, project) == ["café", "[bug] login fails"]


BAD_ROWS = {
    "cut-off": (b'{"text": "cut', "not valid JSON"),
    "list": (b'[{"text": "a"}]', "not an object"),
    "indented": (b'  "text": "a",', "not valid JSON"),
    "number": (b"42", "not an object"),
    "null": (b"null", "not an object"),
    "no-text": (b'{"id": 1}', 'no "text"'),
    "text-is-a-number": (b'{"text": 5}', "not int"),
    "empty": (b'{"text": " "}', "empty"),
    "latin-1": (b"caf\xe9", "not UTF-8"),
    "deep": (b"[" * 100_000, "recursion depth"),
    "long-request": (b"x" * 100_001, "100 kB"),
    "long-line": (b"x" * (3 * MAX_LINE_CHARACTERS), "1,000,000 characters"),
}


@pytest.mark.parametrize(("line", "cause"), BAD_ROWS.values(), ids=BAD_ROWS)
def test_a_bad_row_spoils_only_itself(project, line, cause):
    before, bad, after = requests_in(b"first\n" + line + b"\nlast\n", project)

    assert (before, after) == ("first", "last")
    assert cause in bad.message


@given(st.lists(st.binary() | st.sampled_from([b"\xff\xfe", b"\n", b'{"text": ', b"}"])))
def test_any_bytes_give_requests_or_bad_rows(project, pieces):
    for result in requests_in(b"".join(pieces), project):
        assert isinstance(result, BadInput) or result.encode().strip()


def test_calls_overlap_and_results_keep_their_order():
    last_began = threading.Event()

    def work(number):
        if number == 2:
            last_began.set()
        assert last_began.wait(60)
        return number

    assert list(map_in_order(work, range(10), workers=3)) == list(range(10))


@pytest.mark.parametrize("workers", [1, 4])
def test_input_is_read_only_as_far_as_the_workers_need(workers):
    endless = itertools.count()

    assert next(map_in_order(str, endless, workers=workers)) == "0"
    assert next(endless) == workers


def test_an_exception_in_a_worker_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(map_in_order(lambda number: 1 / number, [1, 0], workers=2))


def test_threads_are_used_only_to_wait_for_a_model(monkeypatch):
    assert workers_for(ClassifierSettings(mode="hybrid")) == 1

    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")

    assert workers_for(ClassifierSettings(mode="hybrid")) == 8
    assert workers_for(ClassifierSettings(mode="REGEX_ONLY")) == 1


ARRAY = [{"id": 7, "Text": "café"}, "[bug] login fails"]


@pytest.mark.parametrize(
    "data",
    [
        json.dumps(ARRAY).encode(),
        json.dumps(ARRAY, indent=2).replace("\n", "\r\n").encode("utf-16"),
        json.dumps(ARRAY).replace("}, ", "},\n").encode("utf-8-sig"),
        f"\n```json\n{json.dumps(ARRAY, indent=0)}\n```\n".encode(),
    ],
    ids=["one line", "indented", "an item a line", "fence"],
)
def test_a_json_array_is_read_as_its_items(project, data):
    assert requests_in(data, project) == ["café", "[bug] login fails"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'[\n\n{"text": "a"}\n{"text": "b"}\n]', "not valid: .* line 4"),
        (b"[\n" + b'"%s",\n' % (b"x" * 90_000) * 60 + b'"a"]', "too long"),
    ],
    ids=["no comma", "too long"],
)
def test_a_bad_array_gets_one_message(project, data, cause):
    with pytest.raises(BadInput, match=f"rows .*JSON array.*{cause}"):
        requests_in(data, project)


def test_a_list_on_the_first_of_several_lines_is_one_bad_row(project):
    bad, good = requests_in(b'["text", "label"]\nadd a page\n', project)

    assert "not an object" in bad.message
    assert good == "add a page"


@pytest.mark.parametrize("command", ["classify --batch", "judge branch --batch", "eval"])
def test_path_is_searched_once_for_a_whole_file(wfsm, project, monkeypatch, command):
    searches = []
    monkeypatch.setattr("shutil.which", searches.append)
    rows = [{"text": f"add page {n}", "label": "full-implementation"} for n in range(5)]
    (project / "rows").write_text(json.dumps(rows))

    outcome = wfsm(*command.split(), "rows")

    assert (outcome.code, searches) == (0, ["claude"])
