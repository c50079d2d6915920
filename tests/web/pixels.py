"""Reads what a page has really drawn."""

import os

import pytest

IS_FIREFOX = os.environ.get("BROWSER_TO_TEST") == "firefox"
EMULATED = pytest.mark.skipif(IS_FIREFOX, reason="Playwright fakes no touch or dark mode there")
PHONE = {"viewport": {"width": 360, "height": 700}}

_CORNER_OF_CELL = """(canvas, [x, y, columns]) => {
    const side = canvas.width / columns;
    const [r, g, b, a] = canvas.getContext("2d").getImageData(x * side, y * side, 1, 1).data;
    const hex = "#" + [r, g, b].map((c) => c.toString(16).padStart(2, "0")).join("");
    const style = getComputedStyle(document.documentElement);
    const isNamed = (name) => style.getPropertyValue("--" + name).trim() === hex;
    return a ? ["closed", "open", "hit", "accent"].find(isNamed) : "nothing";
}"""


def ground(canvas, x, y, columns):
    """The name of the colour behind a cell."""
    return canvas.evaluate(_CORNER_OF_CELL, [x, y, columns])


def fits_the_window(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def step_back(page):
    """Within one document, where `go_back` would wait for ever in Firefox."""
    page.evaluate("history.back()")
