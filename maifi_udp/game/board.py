"""The board in play. Every rule of play is here, once.

Moves take a playable cell of the outline, and say whether they changed anything.
"""

from enum import StrEnum
from typing import TypeAlias

from maifi_udp.core import twin
from maifi_udp.game import minefield
from maifi_udp.game.outline import CLOSED
from maifi_udp.game.rules import Rules
from maifi_udp.game.view import BoardView

# Names of its own let the compiled core make these C constants.
_CLOSED, _MINE, _FLAG, _ZERO = CLOSED, minefield.MINE, ord("F"), ord("0")

lay_mines = twin(minefield.lay_mines)

_AS_BLANK = bytes.maketrans(b"FX012345678", b" " * 11)
_AS_MINEFIELD = str.maketrans("X012345678", "*.........")


class State(StrEnum):
    IN_PROGRESS = "inprogress"
    WON = "won"
    LOST = "lost"


# Under these names the compiled core finds them without asking the enum.
_IN_PROGRESS, _WON, _LOST = State.IN_PROGRESS, State.WON, State.LOST

#: What moves change: the visible run, the state, `under_way`, `hit`, and the safe cells left.
Progress: TypeAlias = tuple[bytearray, State, bool, int | None, int]


class Board:
    __slots__ = (
        "_field",
        "_seed",
        "finished",
        "hit",
        "outline",
        "rules",
        "safe_left",
        "shows_its_mines",
        "state",
        "under_way",
        "visible",
    )

    def __init__(self, rules: Rules, seed: str) -> None:
        self.rules = rules
        self.outline = rules.outline
        #: What the player sees: the outline's run, in layout characters.
        self.visible = bytearray(self.outline.blank)
        self.state = _IN_PROGRESS
        #: The player has opened a cell, and the game has not ended.
        self.under_way = False
        self.finished = False
        #: The mine that was opened.
        self.hit: int | None = None
        #: Whether losing shows every mine, and not only the one that was opened.
        self.shows_its_mines = True
        self._seed = seed
        self._field = b""  # Laid at the first click, which it depends on.
        self.safe_left = self.outline.playable - rules.mines
        if rules.open_cells is not None:
            self._open_start(rules.open_cells)

    def __reduce__(self) -> tuple[object, ...]:
        """A compiled class has no copy of its own."""
        more = {name: getattr(self, name) for name in self.further_attributes()}
        state = self._field, self.progress(), more
        return type(self), (self.rules, self._seed), state

    def __setstate__(self, state: tuple[bytes, Progress, dict[str, object]]) -> None:
        field, (visible, *rest), more = state
        self.restore(field, (bytearray(visible), *rest))  # type: ignore[arg-type]
        for name, value in more.items():
            setattr(self, name, value)

    def further_attributes(self) -> tuple[str, ...]:
        """The attributes that a subclass adds, and that a copy of the board must have too."""
        return ()

    def move(self, action: str, cell: int) -> bool:
        if action == "reveal":
            return self.reveal(cell)
        return self.flag(cell) if action == "flag" else self.unflag(cell)

    def reveal(self, cell: int) -> bool:
        visible = self.visible
        if visible[cell] != _CLOSED:
            return False
        if not self.under_way:
            if self.finished:
                return False
            self._field, self._seed = self._field or lay_mines(self.rules, self._seed, cell), ""
            self.under_way = True

        visible[cell] = shown = self._field[cell]
        if shown == _MINE:
            self.hit = cell
            self.give_up()
            return True
        self.safe_left -= self._flood(cell) if shown == _ZERO else 1
        if not self.safe_left:
            self.finish(_WON)
        return True

    def flag(self, cell: int) -> bool:
        return self._mark(cell, _CLOSED, _FLAG)

    def unflag(self, cell: int) -> bool:
        return self._mark(cell, _FLAG, _CLOSED)

    def give_up(self) -> None:
        """End the game as lost, and show every mine."""
        self._field = self._field or lay_mines(self.rules, self._seed, None)
        if not self.shows_its_mines:
            self.finish(_LOST)
            return
        visible, field = self.visible, self._field
        mine = _MINE
        for cell in range(len(self.visible)):  # With no branch, a compiler can do many at once.
            shown = visible[cell]
            visible[cell] = mine if field[cell] == mine else shown
        self.finish(_LOST)

    def view(self) -> BoardView:
        return BoardView(
            state=self.state.value,
            untouched=not (self.under_way or self.finished),
            width=self.outline.width,
            height=self.outline.height,
            mines=self.rules.mines,
            layout=self.outline.unframe(self.visible),
            hit=None if self.hit is None else self.outline.position(self.hit),
        )

    def solution(self) -> list[str]:
        """The layout with every cell open. Never for the player's eyes."""
        field = self._field or lay_mines(self.rules, self._seed, None)
        run = bytearray(self.outline.blank)
        for cell in self.outline.playable_cells():
            run[cell] = field[cell]
        return self.outline.unframe(run)

    def minefield(self, layout: list[str] | None = None) -> list[str]:
        """The solution as rows of `*`, `.` and `N`, with `o` where `layout` shows a number."""
        rows = [row.translate(_AS_MINEFIELD) for row in self.solution()]
        if layout is None:
            return rows
        return [
            "".join(
                ["o" if shown.isdigit() else hidden for hidden, shown in zip(*pair, strict=True)]
            )
            for pair in zip(rows, layout, strict=True)
        ]

    @property
    def is_laid(self) -> bool:
        return bool(self._field)

    def secrets(self) -> tuple[str, bytes]:
        """Its seed until the mines are laid, and then its field. Never for the player's eyes."""
        return self._seed, self._field

    def forget_the_mines(self, seed: str) -> None:
        """Before the first cell is opened, so that they are laid by this seed."""
        if self._field:
            raise ValueError("the mines have been laid")
        self._seed = seed

    def lay_again(self, field: bytes) -> None:
        """Move the hidden mines. The new field must fit all that the player has seen."""
        if len(field) != len(self.visible):
            raise ValueError("the field does not fit the board's outline")
        self._field = field

    def progress(self) -> Progress:
        return self.visible, self.state, self.under_way, self.hit, self.safe_left

    def restore(self, field: bytes, progress: Progress) -> None:
        """Make a new board one that was saved. Raises `ValueError` if that had other rules."""
        visible, state, under_way, hit, safe_left = progress
        # The compiled flood relies on the border, and does not check its bounds.
        fits = visible.translate(_AS_BLANK) == self.outline.blank
        if not fits or len(field) not in (len(visible), len(visible) * under_way):
            raise ValueError("the saved board does not fit its outline")
        self.visible, self._field, self.hit, self.safe_left = visible, field, hit, safe_left
        self.state, self.under_way = state, under_way
        self.finished = state is not State.IN_PROGRESS

    def _open_start(self, marks: bytes) -> None:
        """That may open every safe cell, and then the game is won as it is dealt."""
        for cell in range(len(marks)):
            if marks[cell]:
                self.reveal(cell)
        self.under_way = False

    def _mark(self, cell: int, before: int, after: int) -> bool:
        if self.finished or self.visible[cell] != before:
            return False
        self.visible[cell] = after
        return True

    def _flood(self, start: int) -> int:
        """Open everything around a zero, and count the cells, with the zero itself.

        It takes a row's unbroken stretch of zeros at once, so it notes only the first of each.
        """
        visible, field, stride = self.visible, self._field, self.outline.stride
        opened = 1
        stretches = [start]
        while stretches:
            zero = stretches.pop()
            left, right = zero - 1, zero + 1
            while visible[left] == _CLOSED and field[left] == _ZERO:
                visible[left] = _ZERO
                opened, left = opened + 1, left - 1
            while visible[right] == _CLOSED and field[right] == _ZERO:
                visible[right] = _ZERO
                opened, right = opened + 1, right + 1
            for row in range(-1, 2):
                is_in_a_stretch = False
                for cell in range(left + row * stride, right + row * stride + 1):
                    is_a_closed_zero = visible[cell] == _CLOSED and field[cell] == _ZERO
                    if visible[cell] == _CLOSED and not (is_a_closed_zero and is_in_a_stretch):
                        visible[cell] = field[cell]
                        opened += 1
                        if is_a_closed_zero:
                            stretches.append(cell)
                    is_in_a_stretch = is_a_closed_zero
        return opened

    def finish(self, state: State) -> None:
        self.state = state
        self.under_way = False
        self.finished = True
