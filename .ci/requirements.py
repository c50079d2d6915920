"""Prints what the product needs with these extras. --lowest pins each to its floor."""

import sys
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))[
    "project"
]
extras = [word for word in sys.argv[1:] if word != "--lowest"]
for extra in [None, *extras]:
    for line in project["optional-dependencies"][extra] if extra else project["dependencies"]:
        name, _, floor = line.partition(";")[0].partition(",")[0].partition(">=")
        print(name.partition("[")[0] + ("==" if "--lowest" in sys.argv else ">=") + floor.strip())
