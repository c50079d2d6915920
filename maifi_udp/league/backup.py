"""Makes a whole copy of a league's folder while the league runs, and checks it."""

import os
import shutil
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from maifi_udp.league.config import LeagueConfig
from maifi_udp.league.model import LeagueError
from maifi_udp.league.organising import League
from maifi_udp.league.registry import MARK_OF_A_BACKUP, Registry
from maifi_udp.league.uploads import UploadStore
from maifi_udp.system import tree
from maifi_udp.system.hashing import file_hash
from maifi_udp.tournament.api.hosting import copy_results, log_folder
from maifi_udp.tournament.errors import ResultsFileError

_MOST_ROUNDS = 10


def back_up(path: Path, place: Path) -> tuple[Path, int]:
    """Back up the league of this file into `place`. Returns the copy, and its count of uploads.

    The copy gets its name only once it is whole, and then takes the place of an earlier one.
    """
    config = LeagueConfig(path)
    if not config.folder.exists():
        raise LeagueError(f"{config.folder} does not exist, so there is nothing to back up yet")
    target = place / config.folder.name
    if target.resolve().is_relative_to(config.folder.resolve()):
        raise LeagueError(f"{target} is the league's own folder, or in it; give another DIR")
    try:
        with closing(League(path)) as league:
            _check_that_it_may_be_replaced(target, league)
            place.mkdir(parents=True, exist_ok=True)
            scratch = Path(tempfile.mkdtemp(prefix=".unfinished-", dir=place))
            try:
                uploads = _copy(league, copy := scratch / target.name)
                _put_in_place(copy, target, aside=scratch / "earlier")
            finally:
                tree.remove(scratch)
    except OSError as error:
        problem = f"cannot back up {error.filename or target}: {error.strerror}"
        raise LeagueError(f"{problem}; mend that, or give another DIR") from None
    return target, uploads


def _check_that_it_may_be_replaced(target: Path, league: League) -> None:
    """Only an earlier backup of this very league may. One that has been restored is in use."""
    mark = target / MARK_OF_A_BACKUP
    if target.exists() and not (mark.is_file() and mark.read_text() == _mark_of(league)):
        raise LeagueError(f"{target} is not a backup of this league; move it, or give another DIR")


def _mark_of(league: League) -> str:
    return f"A backup of the league whose seed has the SHA-256 {league.registry.seed_hash}.\n"


def _copy(league: League, copy: Path) -> int:
    """The database comes first, and says which uploads the copy must have."""
    config = league.config
    store = UploadStore(copy)
    copy.mkdir(mode=0o700)
    for _ in range(_MOST_ROUNDS):
        league.registry.copy_to(copy / "league.db")
        with closing(Registry(copy, config.rules_key)) as registry:
            registry.check_that_it_is_whole()
            uploads = registry.uploads()
            checksums = {
                each: registry.checksum(each) for each in uploads if not each.endswith("/-")
            }
        for upload in uploads:
            if not store.has(upload):
                _copy_a_version(league.store, store, upload)
        lost = {upload for upload in checksums if not store.has(upload)}
        if not lost:
            break
        # The league may only have pruned them since, in which case it no longer lists them.
        listed = (each for each in league.registry.versions() if each.upload in lost)
        if missing := [each for each in listed if not league.store.has(each.upload)]:
            raise league.missing_uploads(missing)
    else:
        raise LeagueError(f"{league.store.folder} lacks {min(lost)}; restore that file")
    for name in store.unknown(uploads):  # The league has pruned it since an earlier round.
        tree.remove(store.folder / name)
    for upload, checksum in checksums.items():
        if checksum not in (None, file_hash(store.of(upload).upload)):
            problem = f"{league.store.of(upload).upload} is not the file that was uploaded"
            raise LeagueError(f"{problem}; restore it from an earlier backup")
    if config.final_folder.is_dir():
        shutil.copytree(config.final_folder, copy / config.final_folder.name)
    shutil.copy(config.path, copy / "league.toml")
    (copy / MARK_OF_A_BACKUP).write_text(_mark_of(league))
    return len(checksums)


def _copy_a_version(source: UploadStore, target: UploadStore, upload: str) -> None:
    """What is pruned meanwhile stays missing. Builds are left out, since they can be made again."""
    old = source.of(upload)
    new = target.of(upload)
    new.upload.parent.mkdir(parents=True, exist_ok=True)
    # An upload loses its pending name just after the database has listed it.
    for file in (source.pending_file(upload), old.upload):
        with suppress(FileNotFoundError):
            shutil.copy2(file, new.upload)
    log_folder(new.results).mkdir(exist_ok=True)
    for file in (old.report, old.rules, *old.logs()):
        with suppress(FileNotFoundError):
            shutil.copy2(file, new.upload.parent / file.relative_to(old.upload.parent))
    with suppress(ResultsFileError):  # Its score is in the database, or else it is played again.
        copy_results(old.results, new.results)


def _put_in_place(copy: Path, target: Path, aside: Path) -> None:
    """Any earlier backup moves `aside`, and may be deleted only once the copy is on the disk."""
    for path, _ in tree.walk(copy, on_error=tree.fail):
        _sync(path)
    _sync(copy)
    try:
        with suppress(FileNotFoundError):
            target.rename(aside)
        copy.rename(target)
    finally:
        if aside.exists() and not target.exists():
            aside.rename(target)
    _sync(target.parent)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
