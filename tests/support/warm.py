"""Importing this does all that a command would do anew in each fork, before its real work."""

import gc
import pkgutil
from importlib import import_module

import pytest  # noqa: F401 (each fork imports the main module again)

import maifi_udp.tournament
from maifi_udp import cli, league

# These load Dask and NumPy, which few commands need.
_HEAVY = ("cluster", "positions")
_OTHERS = (
    "maifi_udp.server.host",
    "maifi_udp.server.http.metrics",
    "maifi_udp.server.http.minesweeper_api",
    "ftfy",
    "typer.rich_utils",
)

for package in (cli, league, maifi_udp.tournament):
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        if not module.name.endswith(_HEAVY):
            import_module(module.name)
for name in _OTHERS:
    import_module(name)
# Typer loads its converters only as it first parses.
cli.make_command().commands["tournament"].make_context("", ["--games", "1"])
gc.freeze()
gc.set_threshold(50_000)  # Most forks end before a collection would free anything.
