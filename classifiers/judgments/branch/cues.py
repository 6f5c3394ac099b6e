"""The words that point to each type of change, and how strongly.

`OPENINGS` are matched against the first words, which in a request or a commit subject are its
verb. `CUES` are matched anywhere. Of each type's openings only the strongest counts.
"""

from classifiers.judgments.judge import Label


class BranchType(Label):
    FEATURE = "feature"  # First, because a tie goes to the earlier type.
    FIX = "fix"
    REFACTOR = "refactor"
    PERF = "perf"
    CHORE = "chore"
    DOCS = "docs"
    TEST = "test"


BEHAVIOUR = (BranchType.FIX, BranchType.FEATURE)  # The types that change what the program does.

# Each string is a list of patterns, parted by white space. A `_` stands for a space, and a final
# `~` for the endings of a verb or a noun.
OPENINGS = {
    BranchType.FEATURE: {
        2.5: """implement~ introduc~ support~ allow~ expos~ offer~ let integrat~ new
            users?_(can|should)""",
        2.0: "add~ creat~ enabl~ provid~ build show~ display~ accept~ extend~ emit~ publish~",
        1.0: "make give send~ includ~ print~ warn~ deprecat~ stabili[sz]~ improv~ detect~",
    },
    BranchType.FIX: {
        3.0: "(hot|bug)?fix~ repair~ debug unbreak~ correct~ resolv~ solv~ patch~",
        2.2: """prevent~ handl~ ensur~ make_sure respect~ honou?r~ restor~ guard~ address~ stop~
            preserv~ don'?t do_not never work_?around escap~ investigat~ diagnos~ why""",
        1.2: """avoid~ check~ rais~ return~ set~ ignor~ only always keep~ pass~ validat~ reject~
            disallow~ revert~ propagat~ clear~ reset~ clos~ catch~ account~ treat~ apply pars~""",
    },
    BranchType.REFACTOR: {
        4.0: "refactor~ restructur~ reorgani[sz]~ decoupl~ modulari[sz]~ untangl~",
        2.8: """extract~ renam~ simplif(y|ies|ied) split~ mov~ consolidat~ unif(y|ies|ied) rework~
            de-?dup(licat)?~ factor~ break_(up|down|apart) encapsulat~ abstract~ centrali[sz]~
            pull_out streamlin~ separat~ relocat~ tid(y|ied) clean~_?(up)? moderni[sz]~ hoist~
            collaps~ annotat~ retyp~ phas~_out stop~_using reorder~ rearrang~ dry
            break_[^_]+_(up|into)""",
        1.8: """replac~ convert~ migrat~ rewrit~ merg~ inlin~ remov~ rm port~ flatten~ swap~
            standardi[sz]~ leverag~ adopt~ combin~ fold~ generali[sz]~""",
        1.2: """us~ chang~ switch~ mak~ drop~ delet~ reus~ turn~ get_rid prefer~ shar~ isolat~ lift~
            re-?export~ trim~ prun~ undo""",
    },
    BranchType.PERF: {
        4.0: "optimi[sz]~ speed~_?up accelerat~ paralleli[sz]~ vectori[sz]~ memoi[sz]~ profile",
        2.4: """reduc~ cach~ elid~ batch~ pre-?(allocat|compil|comput|fetch|load)~ speciali[sz]~
            shrink~ cut""",
        3.0: r"""(add|introduc|us)~_(an?_)?(\w+_)?cach~(?!\.\w)
            fix~_(the_)?(slow\w*|perf\w*|n\+1)""",
        1.3: "avoid~ skip~ defer~ lower~ minimi[sz]~ eliminat~ reus~ inlin~ improv~",
    },
    BranchType.CHORE: {
        3.5: r"""bump~ upgrad~ downgrad~ (un)?pin(ned)? releas~ v?\d+\.\d+
            (set|chang|increas|rais)~_(the_)?version_to""",
        2.0: r"fix~_(\w+_){0,2}(ci|lint\w*|clippy|release|mypy|warnings) cherry-?pick~ re-?enabl~",
        1.7: "updat~ prepar~ regenerat~ reformat~ format~ sync~ set_?up configur~ rotat~ roll~",
        1.0: "remov~ delet~ disabl~ drop~ revert~ clean~_?(up)? run",
    },
    BranchType.DOCS: {
        4.0: "document(s|ed)? clarif(y|ies|ied) explain~ describ~ mention~ reword~ rephras~",
        2.5: "note~ translat~ proofread~ link~",
        1.0: "updat~ improv~ writ~ correct~",
    },
    BranchType.TEST: {
        3.0: r"test~ cover~ de-?flak~ fuzz~ (add|writ)~_(\w+_){0,2}tests?",
        1.5: "verif(y|ies) assert~ mock~",
    },
}

CUES = {
    BranchType.FEATURE: {
        1.5: "support~ ability_to feature configurable customi[sz]able opt-in new",
        0.8: "options? flags? commands? endpoints? buttons? settings? page mode allow~ dashboard",
    },
    BranchType.FIX: {
        2.2: """bugs? crash~ panic~ regression broken incorrect(ly)? wrong(ly)? segfault~ deadlock~
            race leak~ overflow~ hang~ freez~ corrupt~ vulnerabilit(y|ies) cve xss injection
            off-by-one (doesn'?t|does_not|isn'?t|not|stopped)_work~ (in)?finite_loop""",
        1.4: """fix~ fail~ failures? properly correctly errors? exceptions? invalid can'?t cannot
            doesn'?t won'?t no_longer twice throws? stuck 500s? edge_cases?""",
        0.7: """returns when if missing empty null nil undefined correct proper issues? not
            unexpected stale""",
    },
    BranchType.REFACTOR: {
        3.0: r"""refactor~ without_changing readab(le|ility) maintainab(le|ility) tech(nical)?_debt
            type_?-?(hint|annotation|alias|stub)\w* typings? f-strings? code_(style|quality|smells?)
            (base|abstract|parent)_class(es)? (shared|common|private|internal)_(helper|util|base)\w*
            easier_to_(read|follow|understand|maintain|test) (cleaner|tidier|simpler)
            (variable|better|clearer|descriptive)_names
            (duplicated?|repeated)_(code|logic) (unused|circular|lazy)_imports? call_?_sites?""",
        # Words for the inside of a program, which its users never see.
        1.5: r"""private mixins? dataclass(es)? constants? signatures? naming indirection
            keyword-only namedtuples? typeddicts? comprehensions? utilities internals \S+_->_\S+
            (return|argument|parameter)_types? early_returns? return~_early
            magic_(number|string)s?""",
        1.4: r"""dead_code duplicat(ed|ion) simplif\w+ clean_?up helpers? traits? abstractions?
            boilerplate (own|separate|smaller)_(module|file|function|class|crate|package)\w*""",
        0.7: """unused redundant legacy internal instead into class(es)? structs? interfaces? logic
            code functions? types? utils? deprecated consistent""",
    },
    BranchType.PERF: {
        3.5: r"""perf performan(ce|t) fast(er)? speed~ speedups? optimi[sz]\w+ latency throughput
            slow(er|ly|ness)? sluggish fast-?_?paths? quicker n\+1 quadratic \d+(\.\d+)?x
            efficient(ly)? overhead bottlenecks? too_(long|much_(memory|cpu|time))
            (memory|cpu|ram)_(usage|use|footprint|consumption) (less|peak)_memory bundle_size
            (load|start-?up|response|build|query|render)_times? hot_(path|loop)s?""",
        2.2: r"""(re|pre)?alloc\w* lazy lazily parallel\w* simd zero-?_?copy contention re-?renders?
            (needless|redundant|extra|repeated|unnecessary)_(\w+_)?(cop|clon|call|work|read|quer)\w*""",
        1.2: """cach~ clon~ cop(y|ies|ying) memory batch~ concurrent(ly)? once buffers? capacity
            index unnecessar(y|ily) needless(ly)? early expensive cheap(er)? fewer heap""",
    },
    BranchType.CHORE: {
        3.0: r"""deps dependenc(y|ies) dependabot renovate lock_?files? ci github_actions? lint~
            linters? clippy eslint prettier ruff mypy rustfmt pre-commit gitignore editorconfig
            codeowners toolchain msrv licen[cs]e copyright makefile package\.json cargo\.(toml|lock)
            pyproject(\.toml)? requirements\.txt (issue|pr)_templates? base_image housekeeping
            pyright flake8 pylint tox classifiers spell_?check\w* cod(e|ing)_style""",
        1.4: r"""bump~ releas~ versions? to_v?\d+(\.\d+)* latest warnings? dockerfile npm yarn
            scripts? unused tooling nightly gitattributes""",
    },
    BranchType.DOCS: {
        4.5: r"""docs? documentation docstrings? readme (js|java|rust|go)docs? tutorials? guides?
            faq how-?to quick-?_?start getting_started runbook man_?page api_reference wiki
            (broken|dead)_links? grammar wording (code|inline|doc)_comments \w+\.(md|rst)""",
        3.0: "typos? spelling examples? instructions contributing changelog release_notes",
        1.5: """links? sections? comments? notes? descriptions? explanations? usage badges?
            diagrams? manual""",
        4.0: r"(notes?|comments?|info\w*|sections?)_(about|explaining|clarifying|describing)",
    },
    BranchType.TEST: {
        5.0: "tests? test_?(cases?|suites?) coverage flak(y|es?|iness) e2e doctests? testing",
        2.0: """fixtures? mock~ specs assertions? pytest jest playwright cypress snapshots?
            benchmarks?""",
    },
}
