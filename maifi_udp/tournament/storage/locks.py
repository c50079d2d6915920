"""Keeps a second runner off a results file, and any other program from deleting its log."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from maifi_udp.system import tree
from maifi_udp.system.locks import HAS_LASTING_LOCKS, lock_bytes, lock_file, unlock_bytes
from maifi_udp.tournament.errors import FileInUseError, ResultsFileError
from maifi_udp.tournament.messages import Message
from maifi_udp.tournament.storage.botlog import kept_beside, log_folder

# SQLite locks these for as long as it uses a write-ahead log (sqlite.org/walformat.html).
_SHARED_BYTES = range((1 << 30) + 2, (1 << 30) + 512)
_INDEX_IN_USE_BYTE = range(128, 129)
_RUNNERS_BYTE = range((1 << 30) + 4096, (1 << 30) + 4097)


@contextmanager
def only_runner(path: Path) -> Iterator[IO[bytes]]:
    """Creates the file if it is missing. Leave the block only once SQLite has closed it."""
    folder = log_folder(path.resolve())
    with ExitStack() as stack:
        doing = "write"
        hint = "that you can write"
        try:
            folder.mkdir(mode=0o700, exist_ok=True)
            itself = stack.enter_context(open(path, "a+b", opener=tree.open_private))
            doing = "lock"
            hint = "on a local disk"
            if HAS_LASTING_LOCKS:  # Unlike flock, this does not clash with SQLite's locks on NFS.
                lock_bytes(itself, _RUNNERS_BYTE)
            else:
                lock_file(stack.enter_context((folder / ".lock").open("ab")))
        except BlockingIOError:
            raise in_use(path) from None
        except OSError as error:
            problem = Message(
                "cannot {} {}: {}; give {db} a path {}", doing, path, error.strerror, hint
            )
            raise ResultsFileError(problem, path=path) from None
        for each in kept_beside(path):  # They hold the seed, the roster and the entries' code.
            tree.make_private(each)
        yield itself


@contextmanager
def guarding_the_log(path: Path, itself: IO[bytes]) -> Iterator[None]:
    """Double SQLite's locks with a kind that survives when this process opens and closes the file.

    A program that runs a tournament may well do that, as to copy it. The next program to close
    the file would then find no lock, and delete the write-ahead log under the runner.
    """
    if not HAS_LASTING_LOCKS:  # Opening the index would then only drop SQLite's own.
        yield
        return
    with open(f"{path.resolve()}-shm", "rb") as index:
        lock_bytes(index, _INDEX_IN_USE_BYTE, shared=True)
        lock_bytes(itself, _SHARED_BYTES, shared=True)
        try:
            yield
        finally:
            unlock_bytes(itself, _SHARED_BYTES)


def in_use(path: Path) -> FileInUseError:
    problem = Message("another runner is using {}; wait for it, or give another {db}", path)
    return FileInUseError(problem, path=path)
