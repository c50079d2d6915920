"""The rules of the architecture page that import-linter cannot hold."""

import ast
import re

from tests.support.processes import ROOT

PACKAGE = ROOT / "maifi_udp" / "tournament"


def packages_with(is_wanted):
    """The packages in whose code, outside any docstring, there is such a node."""
    found = set()
    for path in PACKAGE.glob("*/**/*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        if any(is_wanted(node) for node in nodes if node not in docstrings):
            found.add(path.relative_to(PACKAGE).parts[0])
    return found


def test_no_flag_is_spelt_below_the_front_ends():
    def has_a_flag(node):
        return isinstance(node, ast.Constant) and re.search(r"(^|\s)--[a-z]", str(node.value))

    # These name other commands' flags, such as a compiler's or bubblewrap's.
    assert packages_with(has_a_flag) == {"entries", "play", "reports"}


def test_only_storage_and_the_reports_ask_whether_there_are_stages():
    asking = packages_with(lambda node: getattr(node, "attr", None) == "has_stages")
    assert asking == {"storage", "reports"}


def test_the_engine_never_asks_what_kind_a_bot_is():
    kinds = {"Builtin", "Command", "Function", "Remote", "Submitted", "Rejected"}
    naming = packages_with(lambda node: isinstance(node, ast.alias) and node.name in kinds)
    assert naming.isdisjoint({"engine", "play", "model"})
    assert "entries" in naming
