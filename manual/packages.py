"""The layers of the code, from the contracts of import-linter and each package's docstring."""

import ast
import tomllib
from collections.abc import Iterator
from pathlib import Path

from manual import ROOT
from manual.markdown import table


def blocks() -> Iterator[str]:
    yield "# Packages"
    yield (
        "A package may import only those of a later layer, which import-linter checks. "
        "[Architecture](../topics/architecture.md) says how they work together."
    )
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    for contract in project["tool"]["importlinter"]["contracts"]:
        for container in contract.get("containers", ()):
            yield f"## {container}"
            rows = [
                (str(number), f"`{name}`", _job(ROOT.joinpath(*container.split("."), name)))
                for number, layer in enumerate(contract["layers"], 1)
                for name in layer.split(" | ")
            ]
            yield table(("Layer", "Package", "Job"), rows)


def _job(path: Path) -> str:
    source = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    return ast.get_docstring(ast.parse(source.read_text(encoding="utf-8"))).split("\n\n")[0]
