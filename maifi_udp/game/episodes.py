"""Games as reinforcement learning has them: numbered actions, rewards and a limit on steps."""

from array import array
from typing import Any, NamedTuple

from maifi_udp.core import twin
from maifi_udp.game import minefield
from maifi_udp.game.board import Board, State
from maifi_udp.game.rules import Rules

# Under this name the compiled core finds it without asking the enum.
_WON = State.WON
_lay_many = twin(minefield.lay_many)


class Terms(NamedTuple):
    most_steps: int
    rewards_progress: bool = False
    mine_penalty: float = 0.0
    #: To reward the odds: a kind of board that has `odds`, `score` and `spared`.
    odds_board: Any = None


class Episodes:
    """One board after another. With the seed S the first has that seed, and the next S/1, S/2..."""

    __slots__ = (
        "_dealt", "_is_unlaid", "_mine_penalty", "_most_steps", "_odds_board", "_rewards_progress",
        "_safe_cells", "_steps", "board", "is_won", "rules", "seed", "terminated", "terms",
        "truncated",
    )  # fmt: skip

    def __init__(self, rules: Rules, seed: str, terms: Terms, first: int = 0) -> None:
        """It starts at the game with the number `first`."""
        #: These two may be changed, for the next deal.
        self.rules, self.seed = rules, seed
        self.terms, self._dealt = terms, first
        self._most_steps, self._rewards_progress, self._mine_penalty, self._odds_board = terms
        self.deal()

    def __reduce__(self) -> tuple[object, ...]:
        """A compiled class has no copy of its own."""
        endings = self.terminated, self.truncated, self.is_won
        state = self.board, self._safe_cells, self._steps, *endings
        return Episodes, (self.rules, self.seed, self.terms, self._dealt - 1), state

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.board, self._safe_cells, self._steps = state[:3]
        self.terminated, self.truncated, self.is_won = state[3:]
        self._is_unlaid = False  # Its board can lay its own mines.

    def deal(self) -> None:
        seed = f"{self.seed}/{self._dealt}" if self._dealt else self.seed
        kind = self._odds_board
        self.board = Board(self.rules, seed) if kind is None else kind(self.rules, seed)
        self._dealt += 1
        self._safe_cells, self._steps = self.board.safe_left, 0
        self.terminated = self.truncated = self.is_won = False
        self._is_unlaid = kind is None

    def step(self, action: int) -> float:
        """Open the cell `y * width + x`, and return the reward."""
        if self.terminated:
            return 0.0
        board, cell = self.board, self._cell_of(action)
        safe_before = board.safe_left
        if cell >= 0:
            board.reveal(cell)
        self._steps += 1
        self.terminated = board.finished
        self.truncated = not board.finished and self._steps >= self._most_steps
        self.is_won = board.finished and board.state is _WON
        if self._odds_board is not None:
            return self._reward_by_the_odds(board)
        reward = 1.0 if self.is_won else 0.0
        if self._rewards_progress and self._safe_cells:
            reward = (safe_before - board.safe_left) / self._safe_cells
        return reward - self._mine_penalty if board.finished and not self.is_won else reward

    def _cell_of(self, action: int) -> int:
        outline = self.board.outline
        row = action // outline.width
        return outline.playable_cell(action - row * outline.width, row)  # type: ignore[no-any-return]

    def _reward_by_the_odds(self, board: Any) -> float:
        """It comes at the end. Its mean is that of the plain reward, with the penalty too."""
        self.is_won = self.is_won and not board.spared
        if not (self.terminated or self._steps == self._most_steps):
            return 0.0
        survived = board.score if self.terminated else board.odds
        return float(board.score - self._mine_penalty * (1 - survived))


def step_all(
    everyone: list[Episodes], actions: list[int]
) -> tuple[list[bytearray], "array[float]", bytearray]:
    """Step each, or deal it afresh if its last step ended it.

    Returns their visible runs and their rewards, and then in three rows whether each is
    `terminated`, is `truncated` and `is_won`.
    """
    count = len(everyone)
    _lay_together(everyone, actions)
    runs, rewards, endings = [], array("d", bytes(8 * count)), bytearray(3 * count)
    for place in range(count):
        episodes = everyone[place]
        if episodes.terminated or episodes.truncated:
            episodes.deal()
        else:
            reward = episodes.step(actions[place])
            if reward:
                rewards[place] = reward
            if episodes.terminated or episodes.truncated:
                endings[place], endings[count + place] = episodes.terminated, episodes.truncated
                endings[2 * count + place] = episodes.is_won
        runs.append(episodes.board.visible)
    return runs, rewards, endings


def _lay_together(everyone: list[Episodes], actions: list[int]) -> None:
    """The mines of the boards that are about to have their first click. It only saves time."""
    boards, orders = [], []
    for place in range(len(everyone)):
        episodes = everyone[place]
        if episodes._is_unlaid and not episodes.truncated:
            episodes._is_unlaid = False
            board, cell = episodes.board, episodes._cell_of(actions[place])
            if cell >= 0 and not board._field:
                boards.append(board)
                orders.append((board.rules, board._seed, cell))
    fields = _lay_many(orders)
    for place in range(len(boards)):
        board = boards[place]
        board._field = fields[place]
