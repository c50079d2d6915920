import gzip
import os
import stat
import tarfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maifi_udp.system import tree
from maifi_udp.tournament.entries.submitted import Rejected
from tests.tournament.entries.handing_in import received, save, tarred, zipped

PLAIN = {"bot.py": "import helper", "helper.py": "x = 1"}
VENV = {"env/pyvenv.cfg": "", "env/lib/main.py": "x"}
MAIN_C, MAIN_JAVA = "int main() {}", "public class Bot { public static void main() {} }"


def inside(folder, files):
    return {folder + name: text for name, text in files.items()}


def zip_link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a", PLAIN),
        ("a.zip", zipped(PLAIN)),
        ("a", zipped(PLAIN)),
        ("a.ZIP", tarred(PLAIN)),
        ("a.zip", b"PK00" + zipped(PLAIN)),
        *((f"a.tar.{kind}", tarred(inside("./", PLAIN), kind)) for kind in ("gz", "bz2", "xz")),
        ("a.tar", tarred(inside("x/y/", PLAIN), "")),
        ("a.zip", zipped(inside("my bot\\", PLAIN) | {"/": "", "report.pdf": "", "empty/": ""})),
        ("a.zip", zipped(inside("b/", PLAIN | {".DS_Store": ""}) | {"__MACOSX/b/._bot.py": "x"})),
        ("a.tgz", tarred(PLAIN | VENV | {"env/bin/python": Path("/usr/bin/python3")})),
        ("a", PLAIN | {"target/CACHEDIR.TAG": "", "target/x.rs": "", ".git/HEAD": ""}),
        ("a_1_assignsubmission_file_", {"bot.zip": zipped(inside("b/", PLAIN)), "notes.txt": ""}),
        ("a.zip", zipped({"inner.tgz": tarred(PLAIN)})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_however_it_is_wrapped_it_is_the_same_bot(name, content):
    bot, _, files = received(name, content)
    assert (bot.command, files) == (["{python}", "bot.py"], PLAIN.keys())
    assert not Path("store").exists()


def test_names_in_a_zip_keep_their_letters():
    archive = zipped({"bot.py": "x", "mac-XXX": "", "dos-Y": ""})
    archive = archive.replace(b"XXX", "o\u0308".encode()).replace(b"dos-Y", b"dos-\x94")
    assert received("a.zip", archive)[2] == {"bot.py", "mac-ö", "dos-ö"}


def test_an_environment_stays_if_the_bot_uses_it():
    assert VENV.keys() < received("a", VENV | {"bot.toml": "command = 'env/bin/python'"})[2]


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (zipped({"../escaped": "x"}), "'../escaped', outside its folder"),
        (zipped({"a\\..\\..\\escaped": "x"}), "outside its folder"),
        (zipped({"C:\\escaped": "x"}), "outside its folder"),
        (tarred({"/escaped": "x"}), "outside its folder"),
        (zipped({zip_link("link"): "../../.."}), "the link 'link', which leads outside"),
        (tarred({"a": Path("."), "b": Path("a/../x")}), "the link 'b', which leads outside"),
        (tarred({"link": Path("../../.."), "link/escaped": "x"}), "link: File exists"),
        (tarred({"a": {"type": tarfile.LNKTYPE, "linkname": "../x"}}), "outside its folder"),
        (
            gzip.compress(
                tarfile.TarInfo.create_gnu_header(
                    tarfile.TarInfo(),
                    tarfile.TarInfo("a").get_info() | {"size": 1 << 40},
                    "utf-8",
                    "strict",
                )
            ),
            "hand in less",
        ),
        (
            gzip.compress(
                tarfile.TarInfo("a")._create_header(
                    {"name": "a", "size": 1 << 32, "type": tarfile.XHDTYPE},
                    tarfile.USTAR_FORMAT,
                    "ascii",
                    "strict",
                )
            ),
            "hand in less|is damaged",
        ),
        (zipped(dict.fromkeys(map(str, range(20_001)), "")), "hand in less"),
        (zipped({"a/" * 2000 + "b": ""}), "nested over 100 deep"),
        (zipped({"x" * 300: ""}), "File name too long"),
        (zipped(PLAIN)[:-30], "a.zip is damaged"),
        (b"", "a.zip is empty"),
        (b"my notes", "a.zip is a text file"),
        (b"Rar!", "hand in a zip or a tarball"),
        (zipped({}), "it is empty"),
        (
            zipped({"a.zip": zipped({"a.zip": zipped({"a.zip": zipped(PLAIN)})})}),
            "further archives",
        ),
        (zipped({"a.py": "x", "b.js": "x"}), "several programs (a.py, b.js); add a bot.toml"),
        (zipped({"bot.ipynb": "x"}), "save bot.ipynb as a plain source file"),
        (zipped({"bot.toml": r'command = "python src\bot.py"'}), "write paths with /"),
        (zipped({"bot.hs": "x"}), "no program in Python"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_what_makes_no_bot_says_why_and_writes_nothing_outside(content, says):
    flaw = received("a.zip", content)[0].flaw
    assert any(each in flaw for each in says.split("|")), flaw
    assert [str(path) for path, _ in tree.walk(Path())] == [".", "inbox", "inbox/a.zip"]


@pytest.mark.parametrize(
    "archive",
    [
        zipped({"bot.py": "x" * 50_000}),
        tarred({"bot.py": "x" * 50_000}),
        zipped({"a.zip": zipped({"bot.py": "x" * 50_000})}),
        zipped({f"{number}/bot.py": "x" for number in range(6)}),
    ],
    ids=["zip", "tarball", "nested", "many files"],
)
def test_the_limit_on_bytes_holds_for_every_kind_of_archive(archive):
    assert "once unpacked" in received("a.zip", archive, most_bytes=40_000)[0].flaw
    assert "once unpacked" not in getattr(
        received("a.zip", archive, most_bytes=60_000)[0], "flaw", ""
    )


def test_an_archive_that_understates_its_size_gains_nothing():
    archive = zipped({"bot.py": "x" * 50_000})
    liar = archive.replace((50_000).to_bytes(4, "little"), (5).to_bytes(4, "little"))
    assert "is damaged" in received("a.zip", liar, most_bytes=40_000)[0].flaw


@given(
    st.sampled_from([zipped(PLAIN), tarred(PLAIN, ""), tarred(PLAIN), tarred(PLAIN, "xz")]),
    st.integers(0, 1200),
    st.binary(min_size=1, max_size=4),
)
def test_any_damage_gives_a_bot_or_a_cause(archive, at, junk):
    at %= len(archive)
    bot, _, files = received("a.zip", archive[:at] + junk + archive[at + len(junk) :])
    assert isinstance(bot, Rejected) != bool(files)


@pytest.mark.parametrize(
    ("name", "content", "build", "command"),
    [
        ("doej_LATE_123_456_solver-2.py", "x", "", "{python} solver.py"),
        (os.fsdecode(b"\xfc.js"), "x", "", "node bot.js"),
        ("doej_1_2_Bot-1.java", MAIN_JAVA, "Bot.java", "Bot"),
        ("a", {"src/x/Bot.java": "package x;" + MAIN_JAVA}, "src/x/Bot.java", "x.Bot"),
        (
            "a",
            {"go.c": MAIN_C, "latest.c": "", "test_lib.c": MAIN_C},
            "go.c latest.c -lm -pthread",
            "-bot",
        ),
        ("a", {"main.cpp": MAIN_C, "plot.py": "x"}, "main.cpp -lm -pthread", "-bot"),
        ("a", {"Cargo.toml": "package.name = 'x'", "src/main.rs": ""}, "--offline", "release/x"),
        ("a", {"a.py": "from b import c", "b.py": "x", "test_a.py": "import a"}, "", " a.py"),
        ("a", {"bot.py": "x", "old/bot.py": "x"}, "", " bot.py"),
        ("a", {"index.js": "x", "node_modules/main.js": "x"}, "", "node index.js"),
        ("a", {"ms/__main__.py": "from .core import x", "ms/core.py": "x"}, "", "-m ms"),
        ("a", {"Bot.java": MAIN_JAVA.encode() + b"// \xe9"}, "ISO-8859-1 Bot.java", "Bot"),
        ("a", {"agent.py": "import maifi_udp", "plot.py": "x"}, "", " agent.py"),
        ("a", {"-x.py": "x"}, "", " ./-x.py"),
        ("a.jar", zipped({"a.py": "x"}), "", "java -jar a.jar"),
        ("a", {"Bot.toml.txt": "command = 'own'", "bot.py": "x"}, "", "own"),
        ("a", {"data/x": "", "code/bot.toml": "command = 'own'"}, "", "own"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_an_evident_program_gets_its_usual_commands(name, content, build, command):
    bot = received(name, content)[0]
    assert " ".join(bot.build or ()).endswith(build)
    assert (" ".join(bot.command).endswith(command), bool(bot.build)) == (True, bool(build))


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"Bot.py": "x", "other.py": "x"}, "python3 bot.py {port}"),
        ({"solver.py": "x"}, "python3 bot.py {port}"),
        ({"bot.c": MAIN_C}, "./maifi-bot"),
    ],
)
def test_the_contests_command_is_used_where_it_fits(files, command):
    bot, _, found = received("a", files, command="python3 bot.py {port}")
    assert (" ".join(bot.command), "bot.py" in found) == (command, "bot.py" in command)


def test_provided_files_replace_an_entrys_own_and_follow_no_link():
    save("harness", {"run.py": "import maifi_udp.bots", "lib/AI.py": ""})
    precious = save("precious", {"AI.py": "mine", "run.py": "mine"}).absolute()
    folder = save("inbox/a", {"MyAI.py": ""})
    (folder / "lib").symlink_to(precious)
    (folder / "run.py").symlink_to(precious / "run.py")
    _, submission, files = received("a", {}, provide="harness", command="python3 run.py")
    assert (files, submission.remarks) == ({"MyAI.py", "run.py", "lib/AI.py"}, [])
    assert {file.read_text() for file in precious.iterdir()} == {"mine"}


@pytest.mark.parametrize(
    ("code", "borrows"),
    [
        ("from maifi_udp.bots import exact", True),
        ("import os, maifi_udp.solver as s", True),
        ("from maifi_udp import (\n  Client,\n  solver)", True),
        ("import_module('maifi_udp.bots')", True),
        ("from maifi_udp import Client  # unlike maifi_udp.bots\nimport solver", False),
    ],
)
def test_borrowing_our_solver_is_pointed_out(code, borrows):
    assert len(received("a.py", code)[1].remarks) == borrows


def test_missing_packages_are_named():
    wanted = "msgspec==1 # fast\r\nNo_Such>=2\r\n-r x\r\npywin32; os_name == 'nt'".encode("utf-16")
    (remark,) = received("a", {"bot.py": "x", "requirements.txt": wanted})[1].remarks
    assert remark.startswith("needs No_Such by its requirements.txt")


DEEP_KEY = ".".join("a" * 30_000)


@pytest.mark.parametrize("name", ["bot.toml", "Cargo.toml"])
@pytest.mark.parametrize(
    ("text", "says"),
    [
        (f"{DEEP_KEY} = 1", "line 1 has over 200 dots"),
        (f"\n[{DEEP_KEY}]", "line 2 has over 200 dots"),
        (f"x = {{{DEEP_KEY} = 1}}", "line 1 has over 200 dots"),
        ("#" * 70_000, "it has over 65536 characters"),
    ],
    ids=["key", "table", "inline", "long"],
)
def test_an_entrys_toml_past_the_limits_is_not_parsed(name, text, says):
    assert received("a", {name: text, "bot.rs": "fn main() {}"})[0].flaw.startswith(
        f"{name}: {says}"
    )


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"bot.py": "\n" * 1_000_000 + "x", "other.py": "x"}, "bot.py"),
        ({"Bot.java": "\n" * 1_000_000 + MAIN_JAVA}, "Bot"),
        ({"bot.c": MAIN_C + '#include "' + "/" * 1_000_000}, "./maifi-bot"),
        (PLAIN | VENV | {f"{n}.sh": "a" * 65_000 for n in range(20)}, "bot.py"),
    ],
    ids=["python", "java", "c", "scripts"],
)
def test_a_source_that_would_stall_a_backtracking_search_is_read(files, command):
    assert received("a", files)[0].command[-1] == command
