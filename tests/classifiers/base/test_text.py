"""Text as people type and save it."""

import pytest

from classifiers.base.errors import BadInput, choose
from classifiers.base.text import check_request, decode, one_line, parse_json, printable, slugify


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_marks_and_line_ends_do_not_change_the_text(codec, line_end):
    assert decode(f"café{line_end}b".encode(codec), "the file") == "café\nb"


def test_another_encoding_is_named_and_not_guessed():
    with pytest.raises(BadInput, match="the file is not UTF-8"):
        decode("café".encode("cp1252"), "the file")


@pytest.mark.parametrize("depth", [202, 100_000])
def test_deep_json_is_a_value_error(depth):
    with pytest.raises(ValueError, match="recursion limit"):
        parse_json("[" * depth + "]" * depth)


@pytest.mark.parametrize(
    ("text", "slug"),
    [("../Café's menu!", "cafes_menu"), ("日本語", ""), ("one two threeeeeeee", "one_two")],
)
def test_a_slug_is_whole_ascii_words(text, slug):
    assert slugify(text, limit=12) == slug


def test_one_line_is_short_and_holds_no_control_character():
    assert one_line("a\n\x1b[2J \x07b" + "c" * 20, 10) == "a \ufffdbccccc…"


def test_a_choice_is_read_in_any_spelling():
    assert choose("mode", " REGEX_ONLY ", ["hybrid", "regex-only"]) == "regex-only"


@pytest.mark.parametrize("clean", [printable, one_line, check_request])
@pytest.mark.parametrize(
    "text",
    [
        "fix \x1b[1;31mthe\x1b[0m bug",
        "\x1b[2K\x1b[?25lfix the\x9b1A bug\x1b(B\x1b[m",
        "\x1b]0;a title\x07fix the bug\x1b7",
        "fix \x1b]8;;https://example.com\x1b\\the\x1b]8;;\x1b\\ bug",
    ],
)
def test_escape_sequences_are_dropped_whole(clean, text):
    assert clean(text) == "fix the bug"


def test_an_unfinished_escape_sequence_swallows_no_text():
    assert printable("a\x1b]title\nb\x07") == "atitle\nb\ufffd"


def test_a_request_of_nothing_but_escape_sequences_is_empty():
    with pytest.raises(BadInput, match="is empty"):
        check_request("\x1b[0m ")
