"""Splitting a request into words. Code, quotations and paths each count as one opaque word."""

import re
from dataclasses import dataclass
from functools import lru_cache

from classifiers.rules.lexicon import PHRASE_STARTS, PHRASES, Ending, Phrase, Term, look_up
from classifiers.rules.pasted import PASTED, kind_of_field


@dataclass(slots=True, eq=False)  # The rules read these fields more than they do anything else.
class Word:
    """A term, and where it stands in the request."""

    start: int
    end: int
    lemma: str
    ending: Ending
    verb: str
    noun: str
    tags: frozenset[str]

    @property
    def is_unknown(self) -> bool:
        """Whether this is a word that the lexicon lacks, with no ending to hint at its part."""
        is_listed = self.verb or self.noun or self.tags
        return (
            not is_listed and self.lemma.isalpha() and not self.lemma.endswith(("s", "ed", "ing"))
        )


# Every repeat that can fail is bounded, which keeps the search linear.
_TOKEN = re.compile(
    rf"^(?:{PASTED})"
    r"""|(?![ ])(?:
      (?P<word> [A-Za-z]++ (?=[ ])  # Most words are plain, and are spared the rest.
              | (?: \#file: | [@~./#$-]{0,3} ) \w[\w\u0300-\u036f]*
                (?: (?: [-+./'’@#] | :// | /\. | /-/ ) \w+ )*
                # A call's arguments are part of its name, but the "(s)" of "file(s)" is not.
                (?: / | \( (?!s\)) (?: [^()\n] | \([^()\n]{0,80}\) ){0,120} \) )? | [&+] )
    | (?P<quote> ```(?s:.*?)(?:```|\Z) | `[^`\n]{1,300}` | ["“][^"”\n]{1,400}["”]
               | ['‘][^'’\n]{1,80}['’](?!\w) )
    | (?P<mark> [.!?;:](?!\w) | [.!?:](?=[A-Z]) | [,()—–。？！，] | (?<=\s)[-*]{1,2}(?=\s)
              # A line break ends a sentence, unless a long line was only wrapped.
              | \n (?: (?![ ]{0,8}[a-z]) | (?<![^\r\n]{60}\n) (?<![^\r\n]{60}\r\n) ) )
    )""",
    re.VERBOSE | re.MULTILINE,
)
_WRAPPED = re.compile(r"""\s*(?:/[\w:-]+\s+)?["“'`]([^"“”`]+)["”'`]\s*""")
_COLOUR = re.compile(r"\x1b\[[\d;]{0,30}m")
_ERROR = re.compile(
    r"[A-Za-z](?:Error|Exception|Denied|Exceeded|NotFound|Warning)\b"
    r"|^(?:E(?:NO|CONN|ACCES|ADDR|PERM|PIPE|TIMED|EXIST|MFILE|RESOLVE|RR)|SIG[SAK]|TS\d{4})"
)
_QUOTED_ERROR = re.compile(
    r"error|exception|fail|cannot|can't|not found|denied|invalid|undefined|unable|panic", re.I
)
_NUMBER = re.compile(r"#?\d[\d.-]*")
_ISSUE_LINK = re.compile(r"://.*/(?:issues?|browse|tickets?)/[a-z-]*\d")
_PATH = re.compile(r"^@|/|\.[a-z]{1,5}$")
_PATH_KINDS = {
    "code": r"\.(?!mdc?$|txt$|log$|org$|rst$|out$)[a-z]{1,5}$|(?:commands|agents)/",
    "report": r"(?:reports?|research|summaries|debug)/|^@?(?:analysis|report|review|findings)\.md",
    "log": r"(?<![a-z])(?:logs?|output|out|errors?)(?![a-z])",
    "plan": r"(?<![a-z])(?:plan|planning|spec|todo|backlog|roadmap|progress|status|prd|rfc|adr"
    r"|ticket|issue|task|design|story|stories|phase|proposal|milestone)s?\d*(?![a-z])",
    "docs": r"\.(?:mdc?|rst)$|docs?/|readme",
}
_EDITOR_COMMANDS = ("/fix", "/explain")
_MARKS = {",": "comma", "，": "comma", "(": "comma", ")": "comma", "?": "query", "？": "query"}
_OPAQUE = frozenset({"opaque"})
_LINE = _OPAQUE | {"line"}
_ANY_NUMBER = Term("<number>", tags=frozenset({"number"}))


def read_words(text: str) -> list[Word]:
    """Return the words and punctuation of `text`, with each known phrase as one word."""
    if "\x1b" in text:  # Blanks keep every word in its place.
        text = _COLOUR.sub(lambda code: " " * len(code[0]), text)
    wrapped = _WRAPPED.fullmatch(text)
    start, end = wrapped.span(1) if wrapped else (0, len(text))
    words = []
    for token in _TOKEN.finditer(text, start, end):
        if (kind := token.lastgroup) != "boilerplate":
            lemma, ending, verb, noun, tags = _term(kind, token[0][:500])
            words.append(Word(token.start(), token.end(), lemma, ending, verb, noun, tags))
    return _join_phrases(words)


@lru_cache(maxsize=8192)
def _term(kind: str, typed: str) -> Term:
    if kind == "mark":
        mark = _MARKS.get(typed, "stop")
        return Term(f"<{mark}>", tags=frozenset({mark}))
    if kind == "quote":
        return _quotation(typed)
    if kind == "field":
        return Term(f"<{kind_of_field(typed)} field>", tags=_LINE | {"field"})
    if kind == "frame":
        return Term("<frame>", noun="fault", tags=_LINE)
    if kind == "output":
        is_error = _QUOTED_ERROR.search(typed)
        return (
            Term("<error>", noun="fault", tags=_LINE) if is_error else Term("<output>", tags=_LINE)
        )
    if "(" in typed and typed.partition("(")[0].isascii():
        return Term("<call>", tags=_OPAQUE | {"call"})
    return _word(typed)


def _word(typed: str) -> Term:
    if typed in ("GET", "PUT", "POST", "PATCH"):  # In a pasted log, these are no orders.
        return Term("<method>", tags=_OPAQUE)
    if not typed.isalnum() and _NUMBER.fullmatch(typed):  # The lexicon has "404", but no "#404".
        return _ANY_NUMBER
    plain = typed.lower().replace("'", "").replace("’", "")
    term = Term(plain) if typed.lower() == "id" else look_up(plain)  # Not "I'd".
    if term.tags or term.verb or term.noun:
        return term._replace(tags=term.tags | {"capital"}) if typed.istitle() else term
    if _ERROR.search(typed):
        return Term("<error>", noun="fault", tags=_OPAQUE | {"symptom"})
    other = term if plain.isascii() else Term(plain, tags=frozenset({"foreign"}))
    return _reference(plain) or other


def _reference(plain: str) -> Term | None:
    """Recognise a word that points to something: a link, a file, a ticket, a number."""
    if _NUMBER.fullmatch(plain):
        return _ANY_NUMBER
    if _ISSUE_LINK.search(plain):
        return Term("<issue link>", noun="issue", tags=_OPAQUE | {"path"})
    if plain in _EDITOR_COMMANDS:
        return look_up(plain[1:])
    if plain.startswith(("@", "#")) and plain[1].isalpha():
        path = _path(plain)
        return path._replace(tags=path.tags | {"mention"})
    if _PATH.search(plain):
        return _path(plain)
    if re.fullmatch(r"(?:ticket|issue|task|spec|story|plan)[-#_]?\d+", plain):
        return Term("<ticket>", noun="plan", tags=_OPAQUE | {"path"})
    if re.fullmatch(r"(?!utf|sha|iso|aes|gpt)[a-z]{2,5}-\d{2,}s?", plain):
        return Term("<issue key>", noun="issue", tags=_OPAQUE)
    return None


def _quotation(typed: str) -> Term:
    inside = typed.strip("`\"'“”‘’").lower()
    if " " not in inside and _PATH.search(inside):
        return _path(inside)
    if _QUOTED_ERROR.search(inside):
        return Term("<quoted error>", tags=_OPAQUE | {"mismatch"})
    return Term("<quote>", tags=_OPAQUE)


def _path(path: str) -> Term:
    kind = next((kind for kind, sign in _PATH_KINDS.items() if re.search(sign, path)), "code")
    if kind == "plan" and re.fullmatch(r"/[\w-]+|[^\d]*/", path):  # A slash command or a folder.
        kind = "code"
    return Term(f"<{kind} path>", noun=kind, tags=_OPAQUE | {"path"})


def _join_phrases(words: list[Word]) -> list[Word]:
    joined: list[Word] = []
    at, count = 0, len(words)
    while at < count:
        word, length = words[at], 1
        if word.lemma in PHRASE_STARTS and at + 1 < count:
            if phrase := _phrase_at(words, at):
                length = len(phrase.lemmas)
                word = _as_phrase(word, phrase, words[at + length - 1])
            elif word.verb and (phrase := _parted_verb(words[at : at + 3])):
                word = _as_phrase(word, phrase, word)
        if word.noun == "code" and joined and _qualifies(joined[-1], word):
            joined[-1].noun = "code"
        elif "number" in word.tags and joined and joined[-1].lemma in ("issue", "task"):
            joined[-1].noun = "plan"
        joined.append(word)
        at += length
    return joined


def _qualifies(word: Word, head: Word) -> bool:
    """Spot "the plan command", which is code and no plan."""
    is_alone = "path" not in word.tags and "path" not in head.tags and not word.ending
    return is_alone and word.noun in ("plan", "issue", "report") and head.lemma != "file"


def _phrase_at(words: list[Word], at: int) -> Phrase | None:
    for phrase in PHRASES.get((words[at].lemma, words[at + 1].lemma), ()):
        found = words[at : at + len(phrase.lemmas)]
        if [word.lemma for word in found] == phrase.lemmas and all(
            word.ending == ending or (phrase.inflects and not ending)
            for word, ending in zip(found, phrase.endings, strict=True)
        ):
            return phrase
    return None


def _parted_verb(words: list[Word]) -> Phrase | None:
    """Find the "sort out" in "sort it out"."""
    if len(words) == 3 and "pronoun" in words[1].tags and "particle" in words[2].tags:
        return _phrase_at([words[0], words[2]], 0)
    return None


def _as_phrase(first: Word, phrase: Phrase, last: Word) -> Word:
    lemma, _, verb, noun, tags = phrase.term
    ending = first.ending if verb else "s" if noun and last.ending == "s" else ""
    return Word(first.start, last.end, lemma, ending, verb, noun, tags)
