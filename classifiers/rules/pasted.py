"""Lines that the writer did not write: an issue form's headings, code, a program's output.

They are full of seeming asks ("What did you do?", "Run with --stacktrace"), so each such line
counts as one word, which says only what kind of line it was.
"""

import re

_FIELDS = {
    "steps": r"""
        (?:steps?(?:/code)?|how|code)\ (?:to|for)\ reproduc.{0,60} | to\ reproduce | steps
        | (?:minimal\ )?repro(?:duc\w+)?(?:\ (?:steps|link|example|code))? | what\ did\ you\ do""",
    "bug": r"""
        describe\ the\ (?:bug|issue|problem) | bug(?:\ (?:description|summary|report))?
        | (?:what\ is\ the\ )?(?:expected|actual|current|observed)
          (?:\ (?:behaviou?r|results?|outcome|output))?
        | what\ (?:did\ )?you\ (?:expect|see).{0,30} | what\ happened
        | what\ is\ (?:expected|actually\ happening)""",
    "feature": r"""
        is\ your\ feature\ request.{0,60} | describe\ (?:the\ (?:solution|feature)|alternat).{0,40}
        | feature(?:\ (?:request|description))? | motivation | use\ case | proposal | pitch
        | (?:proposed|suggested|desired)\ (?:solution|behaviou?r|change) | alternatives?
        | what\ (?:problem\ does|would\ you\ like).{0,40} | why\ is\ this\ needed""",
    "other": r"""
        (?:issue\ )?description | summary | environment | (?:your\ )?versions? | screenshots?
        | (?:additional\ )?(?:context|information) | system\ info\w* | possible\ (?:solution|fix)
        | (?:relevant\ )?logs?(?:\ output)? | validations | checklist | code\ of\ conduct
        | (?:what|which)\ versions?.{0,50}\? | is\ there\ an\ existing\ issue.{0,20}""",
}
_FIELD = "|".join(_FIELDS.values())
_KINDS = {kind: re.compile(rf"\W*(?:{field})\W*", re.I | re.X) for kind, field in _FIELDS.items()}

# The alternatives for a tokenizer that reads with re.VERBOSE and re.MULTILINE.
PASTED = rf"""
      (?P<boilerplate> ^[^\w\n]{{0,8}}<!--(?s:.*?)(?:-->|\Z) | ^_No\ response_
        | ^[ ]{{0,4}}[-*][ ]\[[xX]\][ ](?:I|Read|Check|Make\ sure|Follow)\b.* )
    | (?P<field> ^[^\w\n]{{0,10}} (?i:{_FIELD}) [*_ ]{{0,3}}
               (?: :[*_]{{0,2}} | [?.*_ ]{{0,5}}:?\r?$ )
        | (?<=\n) (?:\#{{2,4}}[ ]|\*\*) .{{1,120}}\?[*:]{{0,3}}\r?$ )
    | (?P<frame> ^[ \t]{{0,12}} (?:
          at[ ].{{0,200}}:\d{{1,6}}[\d:)]{{0,8}}\r?$ | Traceback[ ]\(.{{0,30}}$
        | File[ ]"[^"\n]{{1,300}}",[ ]line[ ]\d.{{0,80}}$ (?:\n[ ]{{4}}.*)?
      ) )
    # The last line of a request may hold its ask, and so is read word by word.
    | (?P<output> ^[ \t]{{0,12}} (?=.*\n) (?:
          npm[ ](?:ERR|error|WARN) | >>>[ ] | \$[ ] | E[ ]{{3}}
        | [\w.]{{0,80}}(?:Error|Exception|Warning): | (?:error|fatal|panic|warning)[:\[]
        | \[?(?:ERROR|FAIL|WARN|INFO|DEBUG)(?:ED|URE|ING)?[]: ](?![a-z])
        | \[?(?:\d{{4}}-\d\d-\d\d[ T])?\d\d:\d\d:\d\d | [\w./\\-]{{1,200}}\.[a-z]{{1,4}}:\d
        | from[ ][\w.]{{1,80}}[ ]import[ ] | import[ ][\w.]{{1,80}}(?:[ ]as[ ]\w{{1,20}})?\r?$
        | (?:def|class)[ ]\w{{1,80}}[(:] | (?:(?:const|let|var)[ ])?[\w.]{{1,80}}[ ]=[ ]
        | (?=.{{0,200}}(?:[{{}}]|\);)\r?$)
      ) .* )
"""


def kind_of_field(heading: str) -> str:
    """Say what a form asks for under `heading`: steps, bug, feature or other."""
    return next((kind for kind, field in _KINDS.items() if field.fullmatch(heading)), "other")
