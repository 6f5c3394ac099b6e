"""What a request says about tests: which it wants mended, changed or dropped."""

import re
from collections.abc import Iterable

from classifiers.judgments.branch.cues import BEHAVIOUR, BranchType
from classifiers.judgments.branch.rules import opens_as_upkeep, type_by_rules
from classifiers.judgments.patterns import phrases, plain
from classifiers.rules import refers_back

_PURE_CHANCE = 1 / len(BranchType)  # The confidence in a text without a cue, such as "wip".
_LIKELY = 0.5
# A document that a request points to says what to build, and does not make the work documentation.
_DOCUMENT = re.compile(r"(?<![^\s`(])@?(?:[\w.-]*+/)*+([\w-]++)\.md[cx]?\b")
# Worded as a fix or a feature, and yet no run of the tests could tell.
_UNSEEN_BY_TESTS = phrases(
    r"(?:add|fix|correct|update|improve)\w* (?:(?:a|the|some|more|missing|return) )*"
    r"(?:typing|typings|types? ?(?:hint|annotation|stub|check)\w*|comments? (?:about|explaining))",
    r"mypy|pyright|flake8|pylint|ruff|eslint|clippy|py\.typed",
    r"(?:support (?:for )?|drop )(?:python|node(?:\.?js)?) ?\d[\d.]*",
    r"^(?:add|require) (?:python|node(?:\.?js)?) ?\d[\d.]*",
    r"pre-commit|pyupgrade|refurb|isort|review (?:comments|feedback|suggestions)|from code review",
    r"^fix (?:(?:the|some|a|code) )*(?:formatting|style|indentation|whitespace|lint\w*|coverage)"
    r"(?=\.?(?: \(#\d+\))?$)",
)
_OUGHT = phrases(r"should\w*|must|needs?|wants?")
# What an edit can be about that leaves the logic as it is.
_NOT_LOGIC = phrases(
    r"docs|doc(?:string|umentation)s?|typos?|spelling|(?:the|an) examples?|(?:broken|dead) links?",
    r"in (?:a |the )?comments?|comments?(?=\.?$| in| about)",
    r"typing|annotations?|overloads?|(?:return|argument|parameter|fix|fix the) types?",
    r"type ?(?:hint|var|script|definition|declaration)\w*",
    r"(?:circular|lazy|unused) imports?|import (?:order|time)|(?:don'?t|defer|only) import",
)
_TESTS = r"(?:tests?|specs?|suite|snapshots?|golden files?|assertions?|ci)"
_A_TEST = phrases(_TESTS, r"test\w+", r"\w+_test")
_ONE_TEST = re.compile(r"\b(?:test_\w|Test[A-Z])")
_MEND_ALL = phrases(
    rf"(?:failing|broken|red) (?:\w+ )?{_TESTS}",
    rf"{_TESTS} (?:(?:is|are|keeps?|still|now) )*(?:fail\w*|broken?|red)",
    rf"(?:fix|mend|repair) (?:the|all|our|my) (?:\w+ )?{_TESTS}",
    rf"(?:make|get) (?:\w+ ){{0,3}}{_TESTS} (?:to )?(?:pass\w*|green)",
)
_HANDS_OFF = phrases(
    r"don'?t|do not|never|not|without|no need|instead of|rather than|ignor\w+|leave|unrelated",
    r"already|known|pre-?existing|never mind",
)
_MUST = r"(?:must|should|has to|have to)"
_LEAVE_ALONE = phrases(
    r"(?:don'?t|not|never|without) (?:chang|break|touch|alter)\w*",
    r"unchanged|(?:stays?|remains?) the same|as (?:it is|they are)",
    rf"{_MUST} (?:still|continue)",
)
# After a request this limits it. As its opening, it is the request: "slugs should keep dots".
_MUST_KEEP = phrases(rf"{_MUST} (?:keep|stay|remain)")
_WRITE_ONE = phrases(rf"(?:add|write|include|with) (?:\w+ ){{0,3}}{_TESTS}")
_DROP = phrases(r"remov\w+|delet\w+|drop\w*|retir\w+|get rid")
# A few words that stay within one phrase.
_GAP = r"(?:(?!(?:so|that|because|fail\w*|and|until|make|when|but|to)\b)\S{1,60} ){0,4}"
_DROP_DEAD_CODE = phrases(rf"(?:remov|delet|drop)\w* {_GAP}(?:deprecated|unused|dead|obsolete)")
_SUBJECT = rf"(?:{_TESTS}|test[\w./:]{{1,100}}|expect(?:ation|ed \w+)s?)"
_FAULTY = r"(?:wrong|incorrect|mistaken?|typo|outdated|out of date|stale|obsolete|flaky)"
_SKIP = phrases(rf"(?:skip|disable|quarantine|xfail|turn off|mark) {_GAP}`?{_SUBJECT}")
_CORRECT = phrases(
    rf"(?:update|change|rewrite|correct|adjust|regenerate|{_FAULTY}) {_GAP}`?{_SUBJECT}",
    rf"{_SUBJECT}`?[,:]? {_GAP}(?:{_FAULTY}|still expects?|expects the old)",
)
_ROUTINE = phrases(r"(?:update|adjust) (?:the |any |all |its )?tests")  # Said of every change.
_NO_MORE_ERRORS = phrases(
    r"(?:instead of|in place of|rather than|no longer|not|don'?t|never|stop|without|remove|drop) "
    r"(?:\w+ ){0,2}(?:rais\w+|throw\w*|\w*errors?|\w*exceptions?)",
    r"raises|throws",  # A report of the fault.
)
_STUB = phrases(r"abstract|base class|interface|protocol|stub|placeholder|not ?implemented\w*")
# Any mark but the punctuation of a sentence or a path, and each language's word for no value.
_SYMBOL = re.compile(r"""[^\w\s.,;:!?'"`()/\\-]|\b(?:None|null|nil|undefined)\b""")
_COMMON = frozenset(
    re.findall(
        r"\w+",
        """a an and are as at be but by can case do doe for from get ha have if in into is it its
        make no not of on or should so that the then thi to use when with without work test spec
        add fix bug new return value function method self assert expect equal def import const
        let var true false none null py js ts""",
    )
)


def wants_a_test(
    description: str, earlier: Iterable[str] = (), *, edits_logic: bool = False
) -> bool:
    """Tell whether a request or a commit's subject is of a fix or a feature.

    "Now do it" and "implement plan.md" read as features, unless the `earlier` requests or the
    document's name say that behaviour is to stay. So does a request that only hints at another
    kind, if the work `edits_logic`.
    """
    if _is_unseen(description):
        return False
    documents = [re.sub(r"[\W_]+", " ", name) for name in _DOCUMENT.findall(description)]
    text = _DOCUMENT.sub("", description)
    kind, confidence = type_by_rules(text)
    is_vague = confidence <= _PURE_CHANCE or refers_back(description) or "the plan" in description
    is_open = kind is BranchType.FEATURE and (is_vague or documents)
    # A stray word, such as "links", may be all that speaks against a fix or a feature.
    is_hint = kind not in BEHAVIOUR and confidence < _LIKELY
    if is_open or (edits_logic and is_hint and not opens_as_upkeep(text)):
        kinds = {type_by_rules(text)[0] for text in (*earlier, *documents)}
        return kinds.isdisjoint((BranchType.REFACTOR, BranchType.PERF))
    return kind in BEHAVIOUR


def is_a_plain_fault(report: str) -> bool:
    """Tell whether a request for debugging has nothing in it to say that no test could show it."""
    kind, confidence = type_by_rules(_DOCUMENT.sub("", report))
    return kind is not BranchType.CHORE and confidence < _LIKELY and not _is_unseen(report)


def _is_unseen(description: str) -> bool:
    return _UNSEEN_BY_TESTS.search(_opening(description)) is not None


def _opening(description: str) -> str:
    return description.strip().partition("\n")[0][:100]


def any_wants_a_test(descriptions: Iterable[str]) -> bool | None:
    """Tell whether any of them is of a fix or a feature. None if none says what it is."""
    telling = [
        text
        for text in descriptions
        if type_by_rules(text)[1] > _PURE_CHANCE or _OUGHT.search(text)
    ]
    return any(map(wants_a_test, telling)) if telling else None


def words_in(text: str) -> set[str]:
    """Return the stems of the words and the numbers in prose or code, less the commonest."""
    parts = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+(?:\.\d+)?|[^\W\d_A-Za-z]+", text)
    stems = {re.sub(r"(?<=\w{3})(?:ing|ed|e?s|e)$", "", part.lower()) for part in parts}
    return {stem for stem in stems if not {stem, f"{stem}e"} & _COMMON}


def symbols_in(text: str) -> set[str]:
    """Return symbols such as `$` and `None`, by which a request may spell out a new result."""
    return set(_SYMBOL.findall(text))


class Request:
    """What a request asks for, kept apart from the clauses that say what not to do."""

    def __init__(self, text: str) -> None:
        clauses = re.split(
            r"[.;!?](?:\s|$)|\n|,? (?=but |and don|and do not|without (?:chang|break|touch))",
            plain(text),
        )
        kept = [*filter(_LEAVE_ALONE.search, clauses), *filter(_MUST_KEEP.search, clauses[1:])]
        self._clauses = [each for each in clauses if not (each in kept or _spares_tests(each))]
        asked = " ".join(self._clauses)
        self._words, self._symbols = words_in(asked), symbols_in(asked)
        self._kept_words = words_in(" ".join(kept)) - self._words
        self.ends_an_error = _NO_MORE_ERRORS.search(asked) is not None
        self.wants_a_stub = _STUB.search(text) is not None
        self.may_leave_the_logic = not text.strip() or _NOT_LOGIC.search(_opening(text)) is not None
        self._keeps_behaviour = bool(text.strip()) and type_by_rules(text)[0] in (
            BranchType.REFACTOR,
            BranchType.PERF,
        )

    def is_about(self, title: str) -> bool:
        """Tell whether mending this failing test is what was asked for."""
        if words_in(title) and words_in(title) <= self._words:
            return True
        return any(
            _MEND_ALL.search(clause) and not (_ONE_TEST.search(clause) or _WRITE_ONE.search(clause))
            for clause in self._clauses
        )

    def skips(self, title: str) -> bool:
        return self._names(title) and self._says(_SKIP)

    def corrects(self, title: str | None) -> bool:
        """Tell whether the request finds fault with this test itself or, for None, with any."""
        if title is None:
            return self._says(_CORRECT)
        return self._names(title) and self._says(_CORRECT, unless=_ROUTINE)

    def drops(self, title: str, *, as_test: bool = False) -> bool:
        """Tell whether the request does away with a test or, unless `as_test`, with its subject."""
        return any(
            _DROP.search(clause) and words_in(clause) & words_in(title)
            for clause in self._clauses
            if not as_test or _A_TEST.search(clause)
        )

    def retires(self, name: str) -> bool:
        """Tell whether the request does away with this function or class, or with dead code."""
        return self.drops(name) or self._says(_DROP_DEAD_CODE)

    def changes(self, title: str, edited_words: Iterable[str]) -> bool:
        """Tell whether the request speaks of what a test is named for, or of its edit."""
        subject = set() if self._keeps_behaviour else words_in(title)
        return not (self._words | self._symbols).isdisjoint({*subject, *edited_words})

    def keeps(self, title: str) -> bool:
        """Tell whether the request says that what a test is named for is to stay as it is."""
        return bool(self._kept_words & words_in(title))

    def spells_out(self, edited_words: set[str]) -> bool:
        """Tell whether an edit is made wholly of the request's words, as a renaming is."""
        return bool(edited_words) and edited_words <= self._words

    def _names(self, title: str) -> bool:
        return bool(self._words & words_in(title))

    def _says(self, phrase: re.Pattern[str], *, unless: re.Pattern[str] | None = None) -> bool:
        return any(
            phrase.search(unless.sub("", each) if unless else each) for each in self._clauses
        )


def _spares_tests(clause: str) -> bool:
    return bool(_HANDS_OFF.search(clause) and _A_TEST.search(clause))
