"""Turns the coordinates of an action into a cell, or into the reason why there is none."""

from collections.abc import Sequence

from maifi_udp.game.outline import Outline
from maifi_udp.protocol.errors import Code, Refusal, quoted
from maifi_udp.protocol.messages import Action, ActionField


def locate(outline: Outline, action: Action | ActionField, x_is_row: bool) -> int:
    x, y = (action.y, action.x) if x_is_row else (action.x, action.y)
    if outline.contains(x, y):
        if (cell := outline.playable_cell(x, y)) >= 0:
            return cell
        detail = f"x={action.x}, y={action.y} is an N cell; act only on cells that show ' ' or F"
        raise Refusal(Code.NOT_PLAYABLE, detail)

    columns, rows = f"column, 0 to {outline.width - 1}", f"row, 0 to {outline.height - 1}"
    x_range, y_range = (rows, columns) if x_is_row else (columns, rows)
    detail = (
        f"x={quoted(action.x)}, y={quoted(action.y)} is off the board; "
        f"x is the {x_range}, and y the {y_range}"
    )
    if outline.contains(y, x):
        detail += "; swapping x and y would fit"
    raise Refusal(Code.OUT_OF_BOUNDS, detail)


def check_all(outline: Outline, actions: Sequence[Action | ActionField], x_is_row: bool) -> None:
    """Refuse the first action that is off the board."""
    for index, action in enumerate(actions):
        try:
            locate(outline, action, x_is_row)
        except Refusal as refusal:
            if isinstance(action, ActionField):
                raise
            raise Refusal(refusal.code, f"actions[{index}]: {refusal.detail}") from None


def opening(outline: Outline, x: int, y: int, x_is_row: bool) -> list[Action]:
    """The actions that open a cell, flagged or not. Here `x` is always the column."""
    locate(outline, Action("reveal", x, y), x_is_row=False)
    place = (y, x) if x_is_row else (x, y)
    return [Action("unflag", *place), Action("reveal", *place)]
