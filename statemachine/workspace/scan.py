"""Reading a working tree into a git tree.

`git add --all` would be shorter, but it passes over sparse, assume-unchanged and skip-worktree
files and the contents of submodules, and it reads files of any size.
"""

import os
import stat
from pathlib import Path

from statemachine.workspace.git import Git, GitError, terminated
from statemachine.workspace.names import Products
from statemachine.workspace.objects import SUBMODULE, Entry, Objects, scratch_index, stage

MAX_FILE_BYTES = 10_000_000  # A larger file that git has not seen is known by its size and time.
MAX_FILES_OUTSIDE_GIT = 20_000  # Without an index, each snapshot reads them all.

STAND_IN = b"wfsm did not read this file: "


def scan(objects: Objects, products: Products) -> str:
    """Return the tree of every file that is neither ignored nor among `products`."""
    try:
        tree = _scan(objects, products)
    except GitError:
        # A required filter, such as Git LFS, may not be installed.
        if not objects.switch_off_filters():
            raise
        tree = _scan(objects, products)
    objects.keep(tree)
    return tree


def stand_in(found: os.stat_result) -> bytes:
    """Make the text that stands in a snapshot for a file that is too large, or unreadable."""
    return STAND_IN + f"{found.st_size} bytes, modified at {found.st_mtime_ns}\n".encode()


def _scan(objects: Objects, products: Products) -> str:
    with scratch_index(objects.git, like=objects.index) as git:
        indexed, suspects = _list(git, objects)
        entries: dict[str, Entry | None] = {name: None for name in indexed if name in products}
        to_read = []
        for name in (name for name in suspects if name not in products):
            name = name.removesuffix("/")
            path, known = objects.top / name, indexed.get(name)
            found = _status(path)
            if found and stat.S_ISDIR(found.st_mode):
                if (entry := _submodule(objects, path, known)) != known:
                    entries[name] = entry
            elif not found:
                entries |= {name: None} if known else {}
            elif _is_readable(path, found):
                to_read.append(name)
                # Setting an entry again clears the flags that tell git not to look at the file.
                entries |= {name: known} if known else {}
            else:
                id = git.text("hash-object", "-w", "--stdin", stdin=stand_in(found))
                entries[name] = Entry("100644", id)
        id_length = next((len(entry.id) for entry in indexed.values()), 40)
        stage(git, entries, id_length=id_length)
        if to_read:
            options = ("--add", "--remove", "--replace", "-z", "--stdin")
            git("update-index", *options, stdin=terminated(to_read))
        return git.text("write-tree")


def _list(git: Git, objects: Objects) -> tuple[dict[str, Entry], set[str]]:
    """Return the index, and the names whose files may differ from it."""
    indexed, suspects = {}, set()
    options = ("--stage", "--modified", "--others", "--exclude-standard")
    for row in git.fields("ls-files", "-z", "-v", *options):
        tag, rest = row[0], row[2:]
        if tag == "?":
            suspects.add(rest)
            continue
        about, name = rest.split("\t", 1)
        indexed[name] = entry = Entry(*about.split()[:2])
        is_left_out = tag in "Ss" and not os.path.lexists(objects.top / name)  # Sparse checkout.
        if (tag != "H" or entry.mode == SUBMODULE) and not is_left_out:
            suspects.add(name)
    if objects.index is None:
        # An untrusted repository's index is only data, and names tracked files that are ignored.
        if (untrusted := objects.top / ".git" / "index").is_file():
            suspects.update(git.having(GIT_INDEX_FILE=str(untrusted)).fields("ls-files", "-z"))
        if len(suspects) > MAX_FILES_OUTSIDE_GIT:
            raise git.error(f"over {MAX_FILES_OUTSIDE_GIT} files, and no repository to index them")
    return indexed, suspects


def _status(path: Path) -> os.stat_result | None:
    """Describe a file, link or folder. None if it is gone, or lies beyond a link."""
    try:
        found = path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    is_plain = stat.S_IFMT(found.st_mode) in (stat.S_IFREG, stat.S_IFLNK, stat.S_IFDIR)
    return found if is_plain and path.parent.resolve() == path.parent else None


def _is_readable(path: Path, found: os.stat_result) -> bool:
    is_link = stat.S_ISLNK(found.st_mode)
    return is_link or (found.st_size <= MAX_FILE_BYTES and os.access(path, os.R_OK))


def _submodule(outer: Objects, path: Path, known: Entry | None) -> Entry | None:
    """Stand for an inner repository by its commit or, if it has been edited, by its snapshot."""
    if not (path / ".git").exists():
        return known if known and known.mode == SUBMODULE else None
    inner = Objects(path, outer.home)
    if inner.shared and outer.shared and inner.shared.samefile(outer.shared):
        return None  # Another worktree of the same repository.
    tree = scan(inner, Products(path, home=outer.home))
    is_clean = tree == inner.git.resolve("HEAD^{tree}")
    return Entry(SUBMODULE, inner.git.text("rev-parse", "HEAD") if is_clean else tree)
