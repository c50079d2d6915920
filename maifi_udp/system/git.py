"""Reads a folder as it was at a git revision. It writes nothing to the repository."""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

_MODE_OF_A_SUBMODULE = "160000"


class GitError(Exception):
    """The message names the cause and the cure."""


def commit_of(folder: Path, revision: str) -> str:
    """The full name of a commit that has this folder."""
    if not folder.is_dir():
        raise GitError(f"{folder} is not a folder; check the path")
    start = 'git add . && git commit -m "First version"'
    inside = _run(folder, "rev-parse", "--show-toplevel")
    if inside.returncode and "not a git repository" in inside.stderr:
        raise GitError(f"{folder} is in no git repository; in it, run: git init && {start}")
    _output(inside)
    found = _run(folder, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    if found.returncode and _run(folder, "rev-parse", "--verify", "HEAD").returncode:
        raise GitError(f"{folder} has no commit yet; in it, run: {start}")
    if found.returncode:
        raise GitError(
            f"the repository of {folder} has no revision {revision!r}; check it, or fetch it first"
        )
    commit = found.stdout.strip()
    if _run(folder, "rev-parse", "--verify", f"{commit}:./").returncode:
        raise GitError(f"{revision} has no file of {folder}; in that folder, run: {start}")
    return commit


def export(folder: Path, revision: str, target: Path) -> None:
    """Write the files into a new folder as a checkout would, with those of any submodule.

    `git archive` would leave out submodules, and whatever is marked `export-ignore`.
    """
    commit = commit_of(folder, revision)
    tree = _output(_run(folder, "rev-parse", f"{commit}:./")).strip()
    repository = _output(_run(folder, "rev-parse", "--absolute-git-dir")).removesuffix("\n")
    target.mkdir(exist_ok=True)
    with TemporaryDirectory() as scratch:
        env = {"GIT_DIR": repository, "GIT_WORK_TREE": ".", "GIT_INDEX_FILE": f"{scratch}/index"}
        for words in (("read-tree", tree), ("checkout-index", "--all")):
            _output(_run(target, "-c", "core.splitIndex=false", *words, env=env))
        listing = _output(_run(target, "ls-files", "--stage", "-z", env=env))
    for about, _, name in (line.partition("\t") for line in listing.split("\0")):
        if about.startswith(_MODE_OF_A_SUBMODULE):
            if not (folder / name / ".git").exists():
                raise GitError(f"{name} is a submodule; run: git submodule update --init")
            export(folder / name, about.split()[1], target / name)


def _run(
    folder: Path, *words: str, env: dict[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            ["git", *words],
            cwd=folder,
            env=_without_a_repository() | {"LC_ALL": "C"} | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
        )
    except FileNotFoundError:
        raise GitError("git is not on PATH; install it") from None


def _without_a_repository() -> dict[str, str]:
    """A git hook is given these, and they would point at its own folder."""
    own = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    return {name: value for name, value in os.environ.items() if name not in own}


def _output(done: subprocess.CompletedProcess[str]) -> str:
    if done.returncode:
        raise GitError(f"git says: {' '.join(done.stderr.split())}")
    return done.stdout
