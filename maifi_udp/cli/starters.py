"""A first bot in each language, made from the samples in `clients/`."""

import re
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

_PACKAGE = Path(__file__).parents[1]
_README = """\
# A Minesweeper bot

`{file}` plays Minesweeper by the MAIFI protocol. It opens the cells that a single number proves
safe, and otherwise guesses. Your own logic goes into its function `choose`.

To learn whether an edit helps, commit the bot as it is, edit it, and compare the two:

```sh
git init && git add . && git commit -m "First version"
# Edit {file}, and then:
maifi-udp compare
```

If `new` is stronger, commit it, and go on to the next edit.

`bot.toml` says how a contest builds and runs it. Before you hand in this folder, or a zip of it,
run this in it:

```sh
maifi-udp check .
```

To watch it play, start `maifi-udp serve`, open http://127.0.0.1:8080, and run:

```sh
{commands} --games 100
```
"""


class Language(StrEnum):
    PYTHON = "python"
    C = "c"
    CPP = "cpp"
    JAVA = "java"
    JAVASCRIPT = "javascript"
    RUST = "rust"


class _Starter(NamedTuple):
    sample: str
    file: str
    build: str | None
    command: str


_STARTERS = {
    Language.PYTHON: _Starter("udp_client.py", "bot.py", None, "python3 bot.py"),
    Language.C: _Starter("udp_client.c", "bot.c", "gcc -O2 -o bot *.c -lm", "./bot"),
    Language.CPP: _Starter("udp_client.c", "bot.cpp", "g++ -O2 -o bot *.cpp", "./bot"),
    Language.JAVA: _Starter("UdpClient.java", "Bot.java", "javac *.java", "java Bot"),
    Language.JAVASCRIPT: _Starter("udp_client.js", "bot.js", None, "node bot.js"),
    Language.RUST: _Starter("udp_client.rs", "bot.rs", "rustc -O --edition 2021 bot.rs", "./bot"),
}


def files_for(language: Language) -> dict[str, str]:
    """The text of each, by its name."""
    sample, file, build, command = _STARTERS[language]
    # A wheel has them inside the package, and a checkout beside it.
    folder = (
        _PACKAGE / "clients" if (_PACKAGE / "clients").is_dir() else _PACKAGE.parent / "clients"
    )
    code = (folder / sample).read_text(encoding="utf-8").replace(sample, file)
    code = re.sub(rf"\b{Path(sample).stem}\b", Path(file).stem, code)
    build_line = f'build = "{build}"\n' if build else ""
    return {
        file: code.replace(" gcc -O2", " g++ -O2") if language is Language.CPP else code,
        "bot.toml": build_line + f'command = "{command}"\n',
        "README.md": _README.format(file=file, commands="\n".join(filter(None, [build, command]))),
    }
