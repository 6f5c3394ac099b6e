"""`land` puts proved work on its base, or lands nothing and keeps everything."""

import subprocess

import pytest

from classifiers import WfsmError, WfsmWarning
from classifiers.base.log import read_log
from statemachine import sm_init, sm_load
from statemachine.workspace import branches
from tests.durability.children import command, race
from tests.support.programs import git
from tests.support.work import PLAN, drive


def refusal(workflow, **options):
    with pytest.raises(WfsmError) as raised:
        workflow.land(**options)
    workflow.refresh()
    assert workflow.landed is None
    return raised.value


def files_of(commit):
    return git("show", "--name-only", "--format=", commit).split()


def test_one_commit_lands_with_the_code_and_the_proof(finished, repo, wfsm):
    """The worktree and branch go, the reports stay readable, and a repeat changes nothing."""
    workflow = finished({"new.py": "x", "app.py": None})
    worktree = workflow.workdir

    landed = wfsm("land", "--json").json
    workflow.refresh()

    assert (landed["landed"], landed["base"]) == (git("rev-parse", "main"), "main")
    assert files_of("main") == ["app.py", "new.py"]
    assert git("log", "-1", "--format=%B").startswith("Rename the value\n")
    assert "- tests (passed)" in git("log", "-1", "--format=%B")
    assert (git("status", "--porcelain"), worktree.exists()) == ("", False)
    assert git("for-each-ref", "--format=%(refname)") == "refs/heads/main"
    assert workflow.verified
    assert workflow.artifacts
    assert all(path.is_file() for path in workflow.artifacts)
    assert wfsm("land", "--json").json["landed"] == landed["landed"] == git("rev-parse", "main")
    assert [line["id"] for line in read_log(repo / ".wfsm") if line["event"] == "landed"] == [
        workflow.id
    ]


def test_work_lands_on_a_base_that_has_moved_or_been_rewritten(finished, commit, repo):
    """Nothing of the commit that was dropped comes back."""
    commit({"dropped.py": "x"})
    workflow = finished({"app.py": "VALUE = 2\n"})
    git("reset", "--quiet", "--hard", "HEAD^")
    commit({"other.py": "x"})

    workflow.land()

    assert git("ls-files").split() == ["app.py", "other.py"]
    assert (repo / "app.py").read_text() == "VALUE = 2\n"


def test_a_base_that_is_not_checked_out_moves_alone(finished, repo):
    """The user's own branch and files stay as they are."""
    workflow = finished({"new.py": "x"})
    git("switch", "--quiet", "--create", "mine")

    workflow.land()

    assert (git("rev-parse", "main"), (repo / "new.py").exists()) == (workflow.landed, False)


def test_changes_that_fail_together_do_not_both_land(finished, repo):
    """The second goes to a debugger on the new base, and lands once it is mended."""
    first, second = finished({"left.py": "x"}), finished({"right.py": "x"}, "--max-rounds", "1")
    first.land()

    assert refusal(second).code == "not-landed"
    assert git("rev-parse", "main") == first.landed
    second.rewind("debug")
    (task,) = second.next()
    assert (task.role, "did not land" in task.prompt) == ("debugger", True)
    (second.workdir / "right.py").rename(second.workdir / "middle.py")
    drive(second, edits=False)
    second.land()
    assert files_of("main") == ["middle.py"]


def test_a_conflict_touches_nothing_until_it_is_handed_over(finished, commit, repo):
    """Markers that are left in never land."""
    workflow = finished({"app.py": "VALUE = 'ours'\n"})
    commit({"app.py": "VALUE = 'theirs'\n"})
    file = workflow.workdir / "app.py"

    assert "conflicts with main in app.py" in refusal(workflow).message
    assert file.read_text() == "VALUE = 'ours'\n"
    workflow.rewind("debug")
    assert "These files conflict: app.py" in workflow.next()[0].prompt
    file.write_text(file.read_text() + "# Forgotten.\n")
    drive(workflow, edits=False)
    assert "markers are left" in refusal(workflow, unverified=True).message
    file.write_text("VALUE = 'both'\n")
    workflow.land(unverified=True)
    assert (repo / "app.py").read_text() == "VALUE = 'both'\n"
    assert "not reviewed: app.py" in git("log", "-1", "--format=%b")


@pytest.mark.parametrize("name", ["app.py", "new.py", "ignored.py"])
def test_uncommitted_work_is_never_overwritten(finished, repo, wfsm, name):
    """No debugger is offered for that, and edits elsewhere are no obstacle."""
    workflow = finished({name: "theirs"})
    (repo / ".git/info/exclude").write_text("/.wfsm/\n")
    (repo / ".gitignore").write_text("ignored.py\n")
    (repo / name).write_text("mine")

    assert refusal(workflow).code == "uncommitted"
    assert "wfsm land" in wfsm("status").out
    (repo / name).rename(repo / "aside")
    git("checkout", "--", "app.py")
    workflow.land()
    assert [(repo / each).read_text() for each in (name, "aside")] == ["theirs", "mine"]


@pytest.mark.parametrize(
    ("begin", "end", "named"),
    [
        ("git merge side", "git merge --abort", "merge"),
        ("git rebase side", "git rebase --abort", "rebase"),
        ("git cherry-pick side; git add app.py", "git cherry-pick --abort", "cherry-pick"),
        ("git merge --squash side", "git reset --hard", "unresolved conflict"),
        ("touch .git/index.lock", "rm .git/index.lock", "git command"),
    ],
)
def test_a_landing_waits_for_the_users_own_git(finished, commit, begin, end, named):
    """It is the refusal that `work` tries again."""
    workflow = finished({"new.py": "x"})
    git("switch", "--create", "side")
    commit({"app.py": "side"})
    git("switch", "main")
    commit({"app.py": "main"})
    subprocess.run(begin, shell=True, capture_output=True)

    error = refusal(workflow)
    subprocess.run(end, shell=True, check=True, capture_output=True)
    workflow.land()

    assert (error.code, f"during your {named}" in error.message) == ("uncommitted", True)
    assert files_of("main") == ["new.py"]


def test_work_whose_tests_need_an_ignored_file_does_not_land(finished, commit):
    """The base would be broken. Once git is told to keep the file, it lands."""
    commit({".gitignore": "data/\n"})
    suite = "test ! -e new.py || test -e data/rates.csv"
    workflow = finished({"new.py": "x", "data/rates.csv": "1"}, "--test-command", suite)
    commit({"other.py": "x"})

    assert "the tests need data/rates.csv, which git ignores" in refusal(workflow).message
    git("-C", str(workflow.workdir), "add", "--force", "data/rates.csv")
    commit({"another.py": "x"})
    workflow.land()
    assert files_of("main") == ["data/rates.csv", "new.py"]


def test_an_ignored_file_that_the_work_made_is_named_and_kept(finished, commit, repo):
    """What the tests themselves write is neither."""
    commit({".gitignore": "data/\n"})
    suite = "mkdir -p data; date > data/ran"
    workflow = finished({"new.py": "x", "data/notes.txt": "1"}, "--test-command", suite)

    with pytest.warns(WfsmWarning, match="made data/notes.txt, which git ignores"):
        workflow.land()

    kept = repo / ".wfsm/reports" / workflow.id / "data"
    assert (files_of("main"), [path.name for path in kept.iterdir()]) == (["new.py"], ["notes.txt"])


def test_only_complete_and_verified_work_lands_unasked(start, repo):
    """`--unverified` is the way past the second."""
    workflow = start()
    (workflow.workdir / "new.py").write_text("BROKEN")
    assert refusal(workflow, unverified=True).code == "not-complete"
    while drive(workflow, edits=False) or workflow.status == "paused":
        if workflow.status == "paused":
            workflow.approve()

    assert refusal(workflow).code == "not-verified"
    workflow.land(unverified=True)
    assert "Not verified" in git("log", "-1", "--format=%b")


def test_an_edit_after_completion_is_proved(finished):
    """Being verified once does not carry it in."""
    workflow = finished({"new.py": "x"})
    (workflow.workdir / "new.py").write_text("BROKEN")

    assert refusal(workflow).code == "not-landed"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "lands"),
    [
        ("grep -q tidy new.py || { echo tidy >> new.py; exit 1; }", True),
        ("echo tidy >> new.py; git add new.py", True),
        ("echo BROKEN >> new.py; git add new.py", False),
        ("echo BROKEN > sly.py; git add sly.py; rm sly.py", False),
        ("echo 'line too long'; exit 1", False),
    ],
)
def test_what_a_hook_changes_is_proved_again(finished, hook, repo, script, lands):
    """A hook that refuses is a debugger's matter."""
    workflow = finished({"new.py": "x\n"})
    hook("pre-commit", script)

    if lands:
        workflow.land()
        assert (repo / "new.py").read_text() == "x\ntidy\n"
    else:
        assert refusal(workflow).code == "not-landed"
        assert git("log", "--format=%s") == "Start"


@pytest.mark.parametrize(
    ("name", "script", "cause"),
    [
        ("pre-commit", "no-such-linter", "not found"),
        ("commit-msg", "echo no ticket; exit 1", "no ticket"),
        ("pre-commit", "sleep 60", "did not end within 1 s"),
    ],
)
def test_a_commit_that_no_agent_could_mend_says_why(finished, hook, repo, name, script, cause):
    """A hook has a time limit."""
    (repo / "wfsm.toml").write_text("task_timeout = 1")
    workflow = finished({"new.py": "x"})
    hook(name, script)

    error = refusal(workflow)

    assert (error.code, cause in error.message) == ("git", True)


@pytest.mark.parametrize("land_specs", [False, True])
def test_only_the_work_is_committed(start, commit, repo, land_specs):
    """Not what setting up wrote, nor secrets, nor reports unless they are asked for."""
    commit({"wfsm.toml": f"setup_command = 'date > ready'\nland_specs = {str(land_specs).lower()}"})
    workflow = start()
    for name in ("new.py", ".env", ".coverage"):
        (workflow.workdir / name).write_text("x")
    git("add", "--all", cwd=workflow.workdir)
    git("commit", "--quiet", "--message", "The agent's own", cwd=workflow.workdir)
    drive(workflow, edits=False)

    workflow.land()

    names = {name.partition("/")[0] for name in git("diff", "--name-only", "main^", "main").split()}
    assert names == ({"new.py", "specs"} if land_specs else {"new.py"})
    assert "agent's own" not in git("log", "--format=%s")
    assert (repo / ".wfsm/reports" / workflow.id / ".env").exists()


def test_a_plan_stays_out_of_the_commit_and_is_kept_with_its_marks(commit, wfsm, repo, tmp_path):
    """The project's copy is as it was."""
    commit({"plan.md": PLAN})
    flags = ("--scope", "implement-only", "--plan", "plan.md", "--worktree", "--json")
    workflow = sm_load(wfsm("init", "carry it out", *flags).json["id"])
    drive(workflow)

    workflow.land(unverified=True)

    assert ((repo / "plan.md").read_text(), files_of("main")) == (PLAN, ["work.txt"])
    assert "[x]" in workflow.plan.read_text()


def test_a_new_dependency_of_the_base_is_installed(finished, commit, tmp_path):
    """`setup_command` runs again before the tests."""
    commit(
        {
            "wfsm.toml": f"setup_command = 'cat requirements.txt >> {tmp_path}/installed'",
            "requirements.txt": "a\n",
        }
    )
    workflow = finished({"new.py": "x"})
    commit({"requirements.txt": "b\n"})

    workflow.land()

    assert (tmp_path / "installed").read_text().split()[-1] == "b"


def test_a_pull_request_lands_once_it_is_merged_even_by_a_squash(finished, commit, repo, tmp_path):
    """Only the work is pushed, and `pr_command` runs once."""
    said, remote, clone = (tmp_path / name for name in ("said", "remote.git", "clone"))
    commit({"wfsm.toml": f"pr_command = 'echo \"$WFSM_TITLE|$WFSM_BASE\" >> {said}'"})
    git("clone", "--quiet", "--bare", str(repo), str(remote))
    git("remote", "add", "origin", str(remote))
    commit({"unpushed.py": "x"})
    workflow = finished({"new.py": "x"}, text="rename $(touch RAN) it")

    workflow.land(pr=True)
    workflow.land()

    assert (workflow.landed, said.read_text()) == (None, "Rename $(touch RAN) it|main\n")
    git("clone", "--quiet", str(remote), str(clone))
    git("merge", "--squash", f"origin/{workflow.branch}", cwd=clone)
    git("commit", "--quiet", "--message", "Squashed", cwd=clone)
    (clone / "new.py").write_text("changed since")
    git("commit", "--quiet", "--all", "--message", "Later", cwd=clone)
    git("push", "--quiet", cwd=clone)
    worktree = workflow.workdir
    workflow.land()
    assert (workflow.landed, worktree.exists()) == (git("rev-parse", "HEAD^", cwd=clone), False)
    assert not (clone / "unpushed.py").exists()


def test_the_diff_is_the_works_own_at_any_time(start, commit, wfsm):
    """Neither the base's commits nor landing change it."""
    workflow = start()
    (workflow.workdir / "new.py").write_text("x\n")
    commit({"other.py": "x"})
    during = wfsm("diff").out
    drive(workflow, edits=False)
    workflow.land()

    assert during == wfsm("diff").out == workflow.diff()
    assert "+++ b/new.py" in during
    assert "other.py" not in during
    assert "new.py | 1 +" in wfsm("diff", "--stat").out


def test_without_a_worktree_there_is_a_diff_but_no_landing(wfsm, repo):
    """The work is in the checkout already."""
    workflow = sm_init("rename it", quick=True)
    drive(workflow, until="implementer")
    (repo / "new.py").write_text("x")
    drive(workflow, edits=False)

    assert wfsm("diff", "--json").json["files"] == ["new.py"]
    assert wfsm("land", "--json").json["error"]["code"] == "no-worktree"


def follow_up(wfsm, earlier, name):
    outcome = wfsm("continue", "rename another", "--quick", "--id", earlier.id, "--json")
    later = sm_load(outcome.json["id"])
    drive(later, until="implementer")
    (later.workdir / name).write_text("x")
    drive(later, edits=False)
    return later


def test_a_follow_up_lands_with_the_work_before_it_or_after_it(finished, wfsm):
    """It shares the worktree while there is one, and then gets its own."""
    first = finished({"one.py": "x"})
    second = follow_up(wfsm, first, "two.py")
    assert refusal(first).code == "continued"

    wfsm("land")
    first.refresh()
    assert (files_of("main"), first.landed) == (["one.py", "two.py"], git("rev-parse", "main"))
    assert wfsm("rewind", "debug", "--id", second.id, "--json").json["error"]["code"] == "landed"
    third = follow_up(wfsm, second, "three.py")
    assert third.workdir in third.folder.parents
    third.land()
    assert (files_of("main"), git("log", "-1", "--format=%s")) == (["three.py"], "Rename another")


@pytest.mark.parametrize("is_rewound", [False, True])
def test_an_edit_made_before_a_follow_up_is_named_as_not_reviewed(finished, wfsm, is_rewound):
    """Neither workflow's proof has seen it, since it is part of the follow-up's baseline."""
    first = finished({"one.py": "x"})
    (first.workdir / "unreviewed.py").write_text("x")
    second = follow_up(wfsm, first, "two.py")
    if is_rewound:
        second.rewind("review")
        drive(second, edits=False)

    second.land()

    assert "- not reviewed: unreviewed.py\n" in git("log", "-1", "--format=%b")


def test_an_edit_made_before_the_work_begins_is_named_even_after_a_follow_up(repo, wfsm):
    """What `setup_command` wrote is no edit."""
    (repo / "wfsm.toml").write_text('test_command = "true"\nsetup_command = "touch set_up.py"')
    first = sm_load(wfsm("init", "rename the value", "--quick", "--worktree", "--json").json["id"])
    (first.workdir / "unreviewed.py").write_text("x")
    drive(first)

    follow_up(wfsm, first, "two.py").land()

    assert "- not reviewed: unreviewed.py\n" in git("log", "-1", "--format=%b")


def test_a_follow_up_that_only_reads_lands_on_the_proof_of_the_work_before_it(finished):
    """No edit is reported, since none was made."""
    question = finished({"one.py": "x"}).continue_("how does it work?", scope="research-only")
    drive(question)

    question.land()

    assert files_of("main") == ["one.py"]
    assert "not reviewed" not in git("log", "-1", "--format=%b")


def test_a_revised_plan_survives_a_base_that_has_changed_the_plan_too(commit, wfsm):
    """The plan is no part of the commit, so no merge protects it."""
    commit({"plan.md": PLAN})
    options = ("--scope", "research-and-revise", "--plan", "plan.md", "--worktree", "--json")
    workflow = sm_load(wfsm("init", "revise the plan", *options).json["id"])
    drive(workflow, planner=f"{PLAN}\nThe revision.\n")
    commit({"plan.md": f"Someone's note.\n\n{PLAN}"})

    workflow.land()

    assert workflow.plan.read_text().endswith("The revision.\n")


@pytest.mark.slow
def test_a_failure_that_the_base_has_already_does_not_stop_a_landing(finished, commit):
    """It is found by running the base's own tests."""
    commit({"test_a.py": "import app\ndef test_a(): assert app.VALUE"})
    workflow = finished({"new.py": "x = 1"}, "--test-command", "pytest -q -p no:hypothesispytest")
    commit({"test_b.py": "def test_b(): assert 0"})

    workflow.land()

    assert "1 old failure" in git("log", "-1", "--format=%b")


def test_a_commit_made_during_the_tests_is_landed_on(finished, hook, repo, tmp_path):
    """The landing starts over."""
    workflow = finished({"new.py": "x"})
    once = f"mkdir {tmp_path}/once || exit 0; unset $(git rev-parse --local-env-vars)"
    hook("post-commit", f"{once}; git -C {repo} commit -q --allow-empty -m Meanwhile")

    workflow.land()

    assert git("log", "--format=%s").splitlines() == ["Rename the value", "Meanwhile", "Start"]


def test_a_switch_of_branch_at_the_last_moment_loses_no_landing(finished, monkeypatch):
    """The fast-forward then moves the wrong branch, which must not pass for the landing."""
    workflow, run = finished({"new.py": "x"}), branches.run_to_the_end

    def switch_first(*arguments, **options):
        git("switch", "--force-create", "side")
        run(*arguments, **options)

    monkeypatch.setattr(branches, "run_to_the_end", switch_first)
    workflow.land()

    assert (workflow.landed, files_of("main")) == (git("rev-parse", "main"), ["new.py"])


def test_what_the_tests_write_stays_out_of_the_commit(start, repo):
    """A snapshot that they record once lands, as does a file of theirs that the work edits."""
    suite = (
        "date +%N > report.xml; test -e config.ini || echo default > config.ini; "
        "test ! -e new.py || { echo 1 > new.out; test -e new.snap || echo 1 > new.snap; }; "
        "test ! -e new.py || sed -i s/untidy/tidy/ new.py"
    )
    workflow = start("--test-command", suite)
    worktree = workflow.workdir
    for name in ("new.py", "config.ini", "report.xml"):
        (worktree / name).write_text("untidy\n")
    drive(workflow, edits=False)

    assert "report.xml" not in workflow.diff()
    workflow.land()

    assert (files_of("main"), worktree.exists()) == (["config.ini", "new.py", "new.snap"], False)
    assert "the tests write them: report.xml, new.out" in git("log", "-1", "--format=%b")


def test_landings_at_once_take_turns(finished):
    """Of two changes that fail together one lands, and one that is landed twice lands once."""
    left, right = finished({"left.py": "x"}), finished({"right.py": "x"})

    children = race(command("land", "--id", each.id) for each in (left, right, left, right))

    outcomes = [child.replies[0].get("error", {}).get("code", "landed") for child in children]
    assert {*outcomes} - {"busy"} == {"landed", "not-landed"}
    assert (git("rev-list", "--count", "main"), git("status", "--porcelain")) == ("2", "")
    (loser,) = (each for each in map(sm_load, (left.id, right.id)) if not each.landed)
    assert len([*loser.workdir.glob("[lr]*.py")]) == 2


def test_land_takes_what_the_inbox_shows_as_ready(finished, commit, wfsm):
    """Work that needs a person does not make the choice ambiguous."""
    conflicting, ready = finished({"app.py": "ours"}), finished({"new.py": "x"})
    commit({"app.py": "theirs"})
    refusal(conflicting)

    assert wfsm("land", "--json").json["id"] == ready.id


def test_a_scratch_file_lands_with_a_warning(finished):
    workflow = finished({"new.py": "x", "new.py.bak": "x"})

    with pytest.warns(WfsmWarning, match=r"look like scratch: new\.py\.bak\."):
        workflow.land()

    assert files_of("main") == ["new.py", "new.py.bak"]


@pytest.mark.parametrize("is_set_late", [False, True])
def test_a_union_merge_lets_two_changelog_lines_land(finished, commit, repo, is_set_late):
    """The attribute counts even if the base got it after the work began."""
    attributes = {".gitattributes": "CHANGELOG.md merge=union\n"}
    commit({"CHANGELOG.md": "# Changes\n"} | ({} if is_set_late else attributes))
    workflow = finished({"CHANGELOG.md": "# Changes\n- Ours\n"})
    commit({"CHANGELOG.md": "# Changes\n- Theirs\n"} | attributes)

    workflow.land()

    assert (repo / "CHANGELOG.md").read_text() == "# Changes\n- Theirs\n- Ours\n"


def test_a_pull_request_needs_no_commit_body(finished, commit, hook, repo, tmp_path):
    """A commit-msg hook may strip it."""
    said, remote = tmp_path / "said", tmp_path / "remote.git"
    commit({"wfsm.toml": f"pr_command = 'echo \"$WFSM_TITLE|$WFSM_BODY\" > {said}'"})
    git("clone", "--quiet", "--bare", str(repo), str(remote))
    git("remote", "add", "origin", str(remote))
    workflow = finished({"new.py": "x"})
    hook("commit-msg", 'echo Short > "$1"')

    workflow.land(pr=True)

    assert said.read_text() == "Short|\n"
