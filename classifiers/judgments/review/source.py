"""Find the lines that a reviewer wrote: unwrap JSON and HTML, and drop code and quotations."""

import re
from collections.abc import Iterator
from itertools import groupby
from textwrap import dedent

from classifiers.base.text import parse_json
from classifiers.judgments.patterns import any_of, phrases, plain

# Words by which a sentence shows that what follows is someone else's, or only an illustration.
_QUOTING = phrases(
    r"examples?|e\.g\.|samples?|templates?|fixtures?|format|schema|placeholder|boilerplate|stub",
    r"asked|told|instruct\w+|prompt|supposed to|one of|options|either|such as|like (?:this|so)",
    r"says?|said|wrote|writes?|reads|prints?|printed|emits?|outputs?|returns?|returned|posted",
    r"commented|replied|responded|reported",
    r"contains?|includes?|claims?|quot\w+|pasted|copied|end(?:s|ed)? with|looks? for|greps?",
    r"expects?|expected|accepts|match(?:es)?|would|will (?:write|say|reply|respond|answer|post)",
    r"(?:this|the|following|exact) (?:line|string|text|marker)|description|commit message",
    r"previous(?:ly)?|earlier|prior|old|last (?:round|time|review)|(?:reply|respond|answer) with",
)
_OWNING = phrases(
    r"(?:my|here(?:'s| is) the) (?:\w+ ){0,2}(?<!previous )(?<!earlier )(?<!last )"
    r"(?:review|verdict|assessment|decision|conclusion|findings|result)(?! (?:should|must|would))"
)
_FENCE = re.compile(r" {0,12}(`{3,}|~{3,}) ?([\w-]*)[^`]*")
_DATA = any_of(r"\s{0,9}[{\[]\s{0,99}[\"{]", r"(?:---\n)?[a-z_]{1,30}:.*\n\s{0,9}[-a-z_]")
_VERDICT_TITLE = any_of(r"[^\w>]{0,9}(?:final |my )?(?:verdict|decision)\W{0,9}")
_BLOCKERS_TITLE = any_of(r"[^\w>]{0,9}(?:blockers|blocking issues)\W{0,9}")
_ALERT = re.compile(r"> ?\[![A-Z]+\]")
_BEFORE_CHECKBOX = re.compile(r"(?<!\S)(?=[\[(][ xX][\])] |[☐☑☒] )")
_PASTED = re.compile(r"diff --git |@@ -\d|--- a/|\+\+\+ b/|\$ (?:cat|grep|rg|head|tail|echo|git) ")
_HTML = (
    (r"(?m)^ {0,12}>.*", lambda quoted: quoted[0].replace("<", "")),  # Tags must not unquote it.
    (r"</?(?:del|s|strike)>", "~~"),
    (r"</?(?:b|strong|em|i|p|ul|ol|span|div|sub|review)(?: [^<>]{0,200})?>|</li>", ""),
    (r"</?code>", "`"),
    (r"</?(?:pre|blockquote)>", "\n```\n"),
    (r"<h([1-6])>", lambda tag: f"\n{'#' * int(tag[1])} "),
    (r"<summary>(?=[^\n]{0,80}</summary>)", "\n###### "),
    (r"</details>", "\n###### \n"),
    (r"</?(?:details|summary)(?: open)?>|</h[1-6]>|<br ?/?>(?![^\n]{0,300}\|)", "\n"),
    (r"<li>|<(?:issue|blocker|finding|item)>", "\n- "),
    (r"<(?:issue|finding) (\w+)=\"(\w+)\"[^<>]{0,200}>", r"\n- [\2] "),
    (r"<(verdict|decision|status|result|blockers|blocking_issues|issues|nits)>\s{0,9}", r"\n\1: "),
    (r"</[a-z_]{4,20}>", "\n"),
)
_MAX_LEAD_IN = 400

OMITTED = "…"  # Stands for code or a quotation, so that what follows is not taken for it.


def own_lines(review: str) -> list[str]:
    """Return the lines of `review` that are its author's own words."""
    text = dedent(_without_comments(plain(review)).expandtabs(4)).strip("\n")
    if (rewritten := _from_json(text)) is not None:
        return rewritten
    parts = list(_split_fences(text.split("\n")))
    prose_length = sum(len(line) for language, part in parts if language is None for line in part)
    lines: list[str] = []
    lead_in = ""
    for language, part in parts:
        if language is None:
            lines += _prose(part)
            lead_in = next((line.strip() for line in reversed(part) if line.strip()), "")
        elif _is_the_review(language, part, lead_in, prose_length):
            lines += ["", *(_from_json("\n".join(part)) or _prose(part)), ""]
        elif lead_in.endswith(":"):
            lines += ["", OMITTED, ""]
    return lines


def is_own_lead_in(text: str) -> bool:
    """Tell whether `text` announces the writer's own conclusion, as "Here is my verdict:" does."""
    return bool(_OWNING.search(text[-_MAX_LEAD_IN:]))


def introduces_quotation(text: str) -> bool:
    """Tell whether `text` leads in to an example or to someone else's words."""
    sentence = re.split(r"(?<!e\.g)[.!?] ", text[-_MAX_LEAD_IN:])[-1]
    return bool(_QUOTING.search(sentence)) and not is_own_lead_in(sentence)


def _without_comments(text: str) -> str:
    first, *rest = text.split("<!--")
    return first + "".join(part.split("-->", 1)[-1] for part in rest)


def _split_fences(lines: list[str]) -> Iterator[tuple[str | None, list[str]]]:
    """Yield each run of lines with its fence's language, which is None outside a fence."""
    part: list[str] = []
    opening = None
    for line in lines:
        fence = _FENCE.fullmatch(line)
        if fence and opening is None:
            yield None, part
            part, opening = [], fence
        elif fence and opening and fence[1].startswith(opening[1]) and not fence[2]:
            yield opening[2].lower(), part
            part, opening = [], None
        else:
            part.append(line)
    yield opening and opening[2].lower(), part


def _is_the_review(language: str, lines: list[str], lead_in: str, prose_length: int) -> bool:
    """Tell a fence that wraps the review, or its verdict, from one that shows something."""
    if _VERDICT_TITLE.fullmatch(lead_in):
        return True
    if introduces_quotation(lead_in):
        return False
    body = "\n".join(lines).strip()
    if language in ("json", "yaml", "yml") or (not language and _DATA.match(body)):
        return not lead_in.endswith(":") or prose_length < 80 or is_own_lead_in(lead_in)
    whole = not prose_length or is_own_lead_in(lead_in)
    return whole and language in ("markdown", "md") and body.count("\n") > 1


def _prose(lines: list[str]) -> Iterator[str]:
    text = "\n".join(lines)
    if "<" in text:
        for pattern, replacement in _HTML:
            text = re.sub(pattern, replacement, text)
    for language, part in _split_fences(text.split("\n")):
        if language is None:
            for _, paragraph in groupby(_without_emphasis(part), key=lambda line: not line.strip()):
                yield from _paragraph(list(paragraph))


def _without_emphasis(lines: list[str]) -> Iterator[str]:
    """Directly under the title "Verdict" or "Blockers", a quotation mark is only emphasis."""
    last = ""
    for line in lines:
        titled = _VERDICT_TITLE.fullmatch(last) or _BLOCKERS_TITLE.fullmatch(last)
        yield line[1:].lstrip() if titled and line.startswith(">") else line
        last = line.strip() or last


def _paragraph(lines: list[str]) -> list[str]:
    if _ALERT.match(lines[0]):
        return [line.lstrip("> ") for line in lines[1:]]
    if _PASTED.match(lines[0]):
        return [OMITTED]
    rewritten = _from_json("\n".join(lines))
    return rewritten or [each for line in lines for each in _line(line)]


def _line(line: str) -> list[str]:
    if line.lstrip().startswith(">"):
        return [OMITTED]
    choices = _BEFORE_CHECKBOX.split(line)
    if len(choices) <= 2:
        return [line]
    return [choices[0], *(f"- {choice}" for choice in choices[1:])]


def _from_json(text: str) -> list[str] | None:
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        value = parse_json(text)
    except ValueError:
        return None
    if isinstance(value, dict) and value.get("type") == "result":  # As `claude -p` prints it.
        reply = value.get("structured_output") or value.get("result")
        if value.get("is_error"):
            return []
        return own_lines(reply) if isinstance(reply, str) else list(_as_yaml(reply, ""))
    return list(_as_yaml(value, ""))


def _as_yaml(value: object, indent: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            name = re.sub("(?<=[a-z])(?=[A-Z])", "_", key).lower()
            if inner and isinstance(inner, dict | list):
                yield f"{indent}{name}:"
                yield from _as_yaml(inner, indent + "  ")
            else:
                yield f"{indent}{name}: {' '.join(str(inner).split())}"
    elif isinstance(value, list):
        for inner in value:
            for number, line in enumerate(_as_yaml(inner, indent + "  ")):
                yield line if number else f"{indent}- {line.lstrip()}"
    else:
        yield indent + " ".join(str(value).split())
