"""Turn a log into the lines that say what happened, less those that it only displays."""

import re
from collections.abc import Iterator

from classifiers.base.text import parse_json
from classifiers.judgments.patterns import any_of, phrases, plain

MAX_LINES = 400
_MAX_WIDTH = 600

_EDIT_TOOLS = (
    r"(?:multi)?edit(?:ed|ing)?|writ(?:e|ing)|wrote|updat(?:ed?|ing)|creat(?:ed?|ing)"
    r"|patch(?:ed|ing)?"
    r"|apply_patch|applied edit to|(?:write|edit|create)_?file|str_replace\w{0,20}|modified"
)
_VIEW_TOOLS = r"read(?:ing|_?file)?|view(?:ing)?|open(?:ing)?|grep|glob|search(?:ing|ed)?|cat|rg|ls"
_RUN_TOOLS = r"bash|shell|exec|run|ran|running|re-?running|executing|calling|webfetch|websearch"
_CALL = r"\[?(?:(?:tool|action|command)[\]:=]|(?:tool|function)[ _](?:use|call)[\]:]?) ?"
_MARKER = rf"(?:[→⏺●•▶➜*-] ?|{_CALL})"
_TARGET = r"(?:\(|:? (?:file:? )?(?!\S{1,200}: )\S{0,200}[./]\w|: )"

# Something that the agent did, as the common agents print it.
ACTION = any_of(
    rf"[$❯] \S|[→⏺▶➜] ?\w|{_CALL}\w|exec ",
    rf"{_MARKER}?(?:{_EDIT_TOOLS}|{_VIEW_TOOLS}){_TARGET}",
    rf"{_MARKER}?(?:{_RUN_TOOLS})(?:\(|:? (?!\d|out |into |\"\w+\": )\S)",
)
EDIT = any_of(rf"(?:{_MARKER}|[✓✔] )?(?:{_EDIT_TOOLS}){_TARGET}")
# The agent thinking aloud.
NARRATION = any_of(
    r"(?:i|let me|let's|now|next|hmm|ok|okay|wait|maybe|perhaps|actually|that|this|still|the|it"
    r"|trying|checking|looking|one more|again|apologies|sorry|oops)\b(?!:)"
    r"|(?:thought|thinking|reasoning):"
)
FAILURE = any_of(
    r"(?<![/_.])(?<!\b0 )(?<!\bno )(?:error|fail)(?!s?\.\w)|exception|\bfatal|\bpanic|not found",
    r"no such|\bcannot\b|can't|could not",
    r"couldn't|\bdenied|\brejected|\binvalid|\bundefined|\bconflict|\bunable|[✗✕✘]",
    r"did not (?:match|apply)",
    r"\bno (?:matches|results|files found)|\bexit(?:ed)?(?: with)?(?: code| status)?:? [1-9]",
    r"\bnot ok\b",
    r"\bmismatch|\bexpected .{1,80}(?:got|received|found)|\bunexpected|\brefused|\bmust\b|\berr!",
)
_SUCCESS = phrases(
    r"passed|pass(?:es|ing)?|(?:has been|was) (?:updated|created)|succe(?:ss|eded|ssful(?:ly)?)",
    r"installed|added \d+ packages|ok|works|worked",
    r"recovered|reconnected|restored|resum(?:ed|ing)|exit(?: code)?:? 0|green|finished|compiled",
    r"up to date",
    r"that (?:fixed|did) it|went through|(?:is|are) back|instead|freed",
)
_NEGATION = phrases(r"not|\w+n't|never|until|once|before|no|but")

_STAMP = re.compile(
    r"^\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} [ \d]\d )?\d\d:\d\d(?::\d\d(?:[.,]\d{1,9})?)?"
    r"(?:Z|[+-]\d\d:?\d\d)?\]? +"
)
_SPEAKER = any_of(
    r"^(?:\[?(?:step|turn|iteration|iter) \d{1,4}(?:/\d{1,4})?[\]:] *)?"
    r"(?:(?:- )?\[?(?:INFO|DEBUG)\]?[ :|-]{1,5})?"
    r"(?:\[?(?:agent|assistant|claude|codex)(?:\[\d{1,9}\])?[\]:]|[⎿└│])? *",
)
_DISPLAYED = any_of(
    r"\s{0,12}\d{1,6}(?:→|\t|  |: | ?[|│])",  # A file, with line numbers.
    r"\s{0,12}[\w./-]{1,200}\.\w{1,5}[:-]\d{1,6}[:-](?!\d| ?(?:fatal )?error)",  # A grep match.
    r"[0-9a-f]{7,12} (?=[a-z(])",  # A line of `git log`.
    r"\+|-(?:  |\t|[a-z])|@@ |\s{0,40}(?:#{1,6} (?!\[)|//|/\*)",  # A diff or a comment.
    r"\s{0,40}(?:(?-i:raise|throw|return|def|class|except|const|let|func|import|assert|case) "
    r"|#(?:define|include) |[\w.]{1,60}(?: = |(?<!error)(?<!exception)\([\"']))",
    r"\s{0,12}(?:[✓✔√] (?!edit|writ)|ok \d|--- PASS|=== RUN|PASS(?:ED)? \S)",
    r"\S{1,300}::.{1,300} PASSED|.{1,300} \.\.\. ok$",
)
VIEW = any_of(
    rf"(?:{_MARKER}|\$ )?(?:bash[ (])?(?:{_VIEW_TOOLS}|head|tail|sed|git (?:log|show|diff))\b"
)


def transcript(log: str) -> list[str]:
    """Return the last lines of `log`, stripped of colours, timestamps and JSON wrapping."""
    raw = [line for line in re.split(r"[\r\n]+", plain(log)) if line.strip()]
    if (whole := _event(log.strip())) is not None:
        raw = list(whole)
    lines = [line for each in raw[-MAX_LINES:] for line in _event(each) or [each]]
    stripped = (_STAMP.sub("", _clipped(line)) for line in lines[-MAX_LINES:])
    return [_SPEAKER.sub("", line.strip()) for line in _without_displays(stripped) if line.strip()]


def is_success(line: str) -> bool:
    return bool(_SUCCESS.search(line)) and not FAILURE.search(line) and not _NEGATION.search(line)


def _clipped(line: str) -> str:
    half = _MAX_WIDTH // 2
    return line if len(line) <= _MAX_WIDTH else f"{line[:half]} … {line[-half:]}"


def _without_displays(lines: Iterator[str]) -> Iterator[str]:
    viewing = False
    fenced: list[str] | None = None
    for line in lines:
        if line.lstrip().startswith("```"):
            fenced = [] if fenced is None else None
        elif fenced is not None:
            fenced.append(line)
        elif ACTION.match(line):
            viewing = bool(VIEW.match(line))
            yield line
        elif not _DISPLAYED.match(line) and not (viewing and re.match(r"\s+[^\s⎿]", line)):
            yield line
    yield from fenced or ()  # A fence that never closes was cut off, and hides nothing.


def _event(text: str) -> list[str] | None:
    """Rewrite one of an agent's JSON events as the lines that a plain log would have."""
    if not text.startswith(("{", "[{")):
        return None
    try:
        lines = list(_describe(parse_json(text)))
    except ValueError:
        return None
    return [line for each in lines for line in each.splitlines()] or [""]


def _describe(event: object) -> Iterator[str]:
    if isinstance(event, str):
        yield event
    elif isinstance(event, list):
        for inner in event:
            yield from _describe(inner)
    elif isinstance(event, dict):
        if given := next((event[key] for key in _CALL_KEYS if event.get(key)), None):
            arguments = (
                " ".join(map(str, given.values())) if isinstance(given, dict) else str(given)
            )
            tool = event.get("name") or event.get("tool") or "Bash"
            yield f"→ {tool} {' '.join(arguments.split())}"
        for key in _TEXT_KEYS:
            yield from _describe(event.get(key))
        yield from _outcome(event)


_CALL_KEYS = ("input", "arguments", "args", "command", "cmd", "action")
_TEXT_KEYS = (
    "item",
    "stdout",
    "stderr",
    "observation",
    "detail",
    "reason",
    "message",
    "msg",
    "content",
    "text",
    "output",
    "aggregated_output",
    "result",
    "error",
    "errors",
)


def _outcome(event: dict[str, object]) -> Iterator[str]:
    """Put in words what an event's other fields say of how the run ended."""
    if status := event.get("api_error_status"):
        yield f"API Error: {status}"
    for key in ("type", "subtype", "code", "status", "stop_reason", "terminal_reason"):
        if re.search(r"error_|_error|max_|limit|quota|exhausted", str(event.get(key))):
            yield f"Error: {event[key]}"
    if event.get("permission_denials"):
        yield "Error: permission denied for a tool"
