"""Makes hand-ins, and takes them as far as a bot with a folder."""

import io
import tarfile
import zipfile
from contextlib import closing
from pathlib import Path

from maifi_udp.system import tree
from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.entries.downloads.inbox import lone_hand_in
from maifi_udp.tournament.entries.members import MAX_BYTES
from maifi_udp.tournament.entries.secrets import Secrets
from maifi_udp.tournament.entries.staging import StagingArea
from maifi_udp.tournament.entries.submitted import Submitted
from tests.tournament.cups import SUPPORT

BOT = (SUPPORT / "scripted_bot.py").read_text()


def zipped(files):
    """Each key is a name or a `ZipInfo`."""
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def tarred(files, compression="gz", **options):
    """A `Path` stands for a link to it, and a dict for fields of the header."""
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode=f"w:{compression}", **options) as archive:
        for name, text in files.items():
            info, data = tarfile.TarInfo(name), text.encode() if isinstance(text, str) else b""
            info.size = len(data)
            fields = (
                {"type": tarfile.SYMTYPE, "linkname": str(text)} if isinstance(text, Path) else text
            )
            for field, value in fields.items() if isinstance(fields, dict) else ():
                setattr(info, field, value)
            archive.addfile(info, io.BytesIO(data))
    return content.getvalue()


def save(path, content):
    """A dict makes a folder."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, dict):
        path.mkdir(exist_ok=True)
        for name, each in content.items():
            save(path / name, each)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def staging_area_for(spec, most_bytes=MAX_BYTES):
    return closing(StagingArea(Path("store").absolute(), spec, Secrets(spec, None), most_bytes))


def received(name, content, most_bytes=MAX_BYTES, **settings):
    """The bot, how it was handed in, and the names in its folder."""
    source = save(Path("inbox", name), content)
    with staging_area_for(Config(submissions="*", **settings), most_bytes) as staging:
        bot = staging.receive(lone_hand_in(source))
        walked = tree.walk(bot.folder) if isinstance(bot, Submitted) else ()
        files = {str(path.relative_to(bot.folder)) for path, _ in walked if not path.is_dir()}
    return bot, bot.submission, files
