from classifiers.base.markdown import tokens


def test_underlined_headings_and_tables_are_read_with_their_lines():
    found = tokens("Title\n=====\n\n| a |\n|---|\n| 1 |\n")

    assert [(each.tag, each.map) for each in found if each.level == 0 and each.map] == [
        ("h1", [0, 2]),
        ("table", [3, 6]),
    ]
