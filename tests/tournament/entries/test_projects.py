"""Projects as their tools lay them out."""

import json
import os
from pathlib import Path

import pytest

from maifi_udp.tournament.entries.submitted import Rejected
from maifi_udp.tournament.model.entrants import Program
from maifi_udp.tournament.play.sandbox import maven
from tests.support.processes import DATA, ROOT, cli, program, refused
from tests.tournament.entries.handing_in import BOT, received, save, zipped

C_BOT, JAVA_BOT, RUST_BOT, JS_BOT = (
    (ROOT / "clients" / name).read_text()
    for name in ("udp_client.c", "UdpClient.java", "udp_client.rs", "udp_client.js")
)
HELLO_C = '#include <stdio.h>\nint main() { puts("Hello"); }'
HELLO_JAVA = 'class App { public static void main(String[] a) { System.out.println("Hello"); } }'
HELLO_PYTHON = 'def main():\n    print("Hello from bot!")\n\nmain()'
SPEAKS = "import maifi_udp"
STALE_CACHE = "CMAKE_HOME_DIRECTORY:INTERNAL=/Users/someone/bot\nCMAKE_CACHEFILE_DIR:INTERNAL=/x\n"
CMAKE = "cmake_minimum_required(VERSION 9.1)\nproject(p C)\nadd_executable(sweeper a.c)\n"
POM = """<?xml version="1.0"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"><modelVersion>4.0.0</modelVersion>
<groupId>g</groupId><artifactId>a</artifactId><version>1</version>
<properties><maven.compiler.source>17</maven.compiler.source>
<maven.compiler.target>17</maven.compiler.target></properties>{}</project>"""
UNKNOWN_PLUGIN = """<build><plugins><plugin><artifactId>maven-compiler-plugin</artifactId>
<version>0.0.1</version></plugin></plugins></build>"""
LIBRARY = """<dependencies><dependency><groupId>x</groupId><artifactId>y</artifactId>
<version>1</version></dependency></dependencies>"""


@pytest.mark.parametrize(
    ("case", "tool"),
    [("cmake-cxx20", "cmake"), ("python-left-over-main", "bwrap"), ("python-src-package", "bwrap")],
)
def test_a_project_that_once_failed_plays(case, tool):
    program(tool)
    cli("check", DATA / "cases/projects" / case, "--sandbox")


def test_a_tools_configuration_is_never_the_bot():
    assert "add a bot.toml" in refused("check", DATA / "cases/projects/typescript-no-dist")


PROJECTS = {
    "cmake, with tests and a stale cache": {
        "CMakeLists.txt": CMAKE + "add_executable(unit_tests t.c)\nadd_executable(main hello.c)",
        "a.c": C_BOT,
        "t.c": C_BOT,
        "hello.c": HELLO_C,
        "cmake-build-debug/CMakeCache.txt": STALE_CACHE,
        "cmake-build-debug/CMakeFiles/CMakeCCompilerId.c": HELLO_C,
    },
    "cmake, by a bot.toml that names the stale cache": {
        "CMakeLists.txt": CMAKE,
        "a.c": C_BOT,
        "build/CMakeCache.txt": STALE_CACHE,
        "bot.toml": "build = 'cmake -B build && cmake --build build'\ncommand = 'build/sweeper'",
    },
    "make, with objects from another machine": {
        "Makefile": "out/a: a.o\r\n\tmkdir -p out; cc -o $@ a.o\r\nCFLAGS=-DOURS\r\n-include a.d",
        "a.c": "#ifndef OURS\n#error\n#endif\n" + C_BOT,
        "a.o": b"\xcf\xfa\xed\xfe",
        "a.d": "a.o: /Library/stdio.h",
        "out/a": b"\x7fELF NewGame",
    },
    "make, in src": {"src/Makefile": "CC = gcc-1\na: a.c", "src/a.c": C_BOT},
    "mvn": {
        "pom.xml": POM.format(""),
        "src/main/java/App.java": HELLO_JAVA,
        "src/main/java/UdpClient.java": JAVA_BOT,
        "src/test/java/AppTest.java": "import org.junit.Test;",
        "target/classes/UdpClient.class": "stale",
    },
    "mvn, which lacks a plugin": {
        "pom.xml": POM.format(UNKNOWN_PLUGIN),
        "src/main/java/UdpClient.java": JAVA_BOT,
    },
    "cargo, with its stub": {
        "Cargo.toml": "[package]\nname = 'sweeper'\nversion = '0.1.0'\nedition = '2021'",
        "src/main.rs": 'fn main() { println!("Hello, world!"); }',
        "src/bin/play.rs": RUST_BOT,
    },
    "node, by its start script": {
        "package.json": json.dumps({"main": "index.js", "scripts": {"start": "node lib/play"}}),
        "index.js": "// NewGame",
        "lib/play.js": JS_BOT,
    },
    "python3, by its entry point": {
        "pyproject.toml": "[project.scripts]\nplay = 'my.cli:main'\nhello = 'my:hello'",
        "src/my/__init__.py": "def hello(): print('Hello')",
        "src/my/cli.py": "def main():\n    from . import playing",
        "src/my/playing.py": BOT,
    },
    "python3, by a module of a package": {
        "src/my/__init__.py": "",
        "src/my/bot.py": "from my import playing",
        "src/my/playing.py": BOT,
    },
    "python3, by a script beside src": {"run.py": "import my.playing", "src/my/playing.py": BOT},
}


@pytest.mark.parametrize("name", PROJECTS)
def test_a_project_is_built_by_its_own_tool_and_plays(name):
    for each in (name.partition(",")[0], "bwrap"):
        program(each)
    cli("check", save("a.zip", zipped(PROJECTS[name])), "--sandbox")


def test_a_build_that_makes_several_bots_asks_which():
    program("make")
    files = {"Makefile": "all: a b", "a.c": C_BOT, "b.c": C_BOT}
    assert "several programs (a, b); add a bot.toml" in refused("check", save("two", files))


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"main.py": HELLO_PYTHON, "agent.py": SPEAKS}, "agent.py"),
        ({"main.py": "from agent import play", "agent.py": SPEAKS}, "main.py"),
        ({"agent.py": SPEAKS, "benchmark.py": "import agent"}, "agent.py"),
        ({"a.py": SPEAKS, "tempCodeRunnerFile.py": SPEAKS}, "a.py"),
        ({"bot.py": SPEAKS, "Makefile": "test:\n\tpytest"}, "bot.py"),
        ({"bot.py": SPEAKS, "CMakeLists.txt": CMAKE, "a.c": HELLO_C}, "bot.py"),
        ({"bot.py": SPEAKS, "pyproject.toml": "not TOML"}, "bot.py"),
        ({"bot.py": SPEAKS, "pyproject.toml": "project.scripts = 5"}, "bot.py"),
        ({"a.js": JS_BOT, "package.json": '{"main": "index.js"}'}, "a.js"),
        ({"a.js": JS_BOT, "package.json": "[1]", "eslint.config.mjs": "x"}, "a.js"),
        ({"a.js": JS_BOT, "b.js": JS_BOT, "package.json": '{"bin": {"x": "./b.js"}}'}, "b.js"),
        ({"dist/a.js": JS_BOT, "a.ts": JS_BOT, "package.json": '{"main": "dist/a"}'}, "dist/a"),
        (
            {
                "pyproject.toml": "project.scripts.my = 'my:main'",
                "src/my/__init__.py": HELLO_PYTHON,
                "bot.py": SPEAKS,
            },
            "bot.py",
        ),
    ],
    ids=range(13),
)
def test_the_bot_is_the_program_that_speaks(files, command):
    bot = received("a", files)[0]
    assert (bot.command[-1], bot.build) == (command, None)


@pytest.mark.parametrize(
    "files",
    [
        {"main.py": HELLO_PYTHON, "pyproject.toml": ""},
        {"main.py": HELLO_PYTHON, "bot.go": "NewGame"},
        {"src/main.rs": 'fn main() { println!("Hello"); }', "Cargo.toml": "package.name = 'x'"},
        {"App.java": HELLO_JAVA, "pom.xml": POM.format("")},
        {"setup.py": SPEAKS, "webpack.config.js": "x"},
        {"smart.py": SPEAKS, "simple.py": SPEAKS},
    ],
    ids=range(6),
)
def test_where_no_bot_is_evident_it_asks(files):
    bot = received("a", files)[0]
    assert isinstance(bot, Rejected)
    assert "add a bot.toml" in bot.flaw


def test_only_maven_can_build_a_project_that_has_libraries():
    bot = received("a", {"pom.xml": POM.format(LIBRARY), "UdpClient.java": JAVA_BOT})[0]
    words = bot.build[-1].split()
    assert ("dependency:copy-dependencies" in words, "javac" in words) == (True, False)
    assert "target/dependency/*" in bot.command[2].split(os.pathsep)


def test_a_script_gets_the_library_that_its_makefile_builds():
    files = {"bot.py": SPEAKS, "fast.c": "", "Makefile": "fast.so:\n\tcc -shared fast.c -o $@"}
    assert received("a", files)[0].build == ["make"]


def test_a_maven_build_sees_what_was_downloaded_and_not_what_was_installed(monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    repository = save(".m2/repository", {"org/gson/1/a.jar": "", "edu/solution/1/a.jar": ""})
    save(repository / "edu/solution/maven-metadata-local.xml", "")
    bot = maven.with_the_repository(Program(name="a", command=["java"]))
    assert bot.shown == [str(repository.absolute())]
    assert bot.hidden == [str(repository.absolute() / "edu/solution")]


def test_a_choice_between_two_bots_by_their_names_is_pointed_out():
    (remark,) = received("a", {"bot.py": SPEAKS, "bot_final.py": SPEAKS})[1].remarks
    assert "not bot_final.py" in remark
