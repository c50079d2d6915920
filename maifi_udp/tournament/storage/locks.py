"""Keeps a second runner off a results file."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from maifi_udp.system.locks import lock_bytes, lock_file
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.storage.botlog import log_folder

# SQLite locks 512 bytes from 1 GiB on, whatever the file's size. This byte is clear of them.
_RUNNERS_BYTE = (1 << 30) + 4096


@contextmanager
def only_runner(path: Path) -> Iterator[None]:
    """Creates the file if it is missing. Leave the block only once SQLite has closed it."""
    folder = log_folder(path.resolve())
    with ExitStack() as stack:
        try:
            folder.mkdir(exist_ok=True)
            beside = stack.enter_context((folder / ".lock").open("wb"))
            itself = stack.enter_context(path.open("ab"))
        except OSError as error:
            raise TournamentError(
                f"cannot write {path}: {error.strerror}; give --db a path that you can write"
            ) from None
        try:
            # Runners of format 1 know only this lock, and other systems have no better one.
            lock_file(beside)
            # It cannot be deleted, and unlike flock it does not clash with SQLite's on NFS.
            lock_bytes(itself, range(_RUNNERS_BYTE, _RUNNERS_BYTE + 1))
        except (BlockingIOError, PermissionError):
            raise TournamentError(
                f"another runner is using {path}; wait for it, or give another --db"
            ) from None
        except OSError as error:
            raise TournamentError(
                f"cannot lock {path}: {error.strerror}; give --db a path on a local disk"
            ) from None
        yield
