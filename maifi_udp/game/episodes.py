"""Games as reinforcement learning has them: numbered actions, rewards and a limit on steps."""

from maifi_udp.game.board import Board, State
from maifi_udp.game.rules import Rules


class Episodes:
    """One board after another. With the seed S the first has that seed, and the next S/1, S/2..."""

    __slots__ = (
        "_dealt", "_most_steps", "_rewards_progress", "_rules", "_safe_cells", "_seed", "_steps",
        "board", "terminated", "truncated",
    )  # fmt: skip

    def __init__(self, rules: Rules, seed: str, most_steps: int, rewards_progress: bool) -> None:
        self._rules, self._seed, self._dealt = rules, seed, 0
        self._most_steps, self._rewards_progress = most_steps, rewards_progress
        self.deal()

    def deal(self) -> None:
        self.board = Board(
            self._rules, f"{self._seed}/{self._dealt}" if self._dealt else self._seed
        )
        self._dealt += 1
        self._safe_cells, self._steps = self.board.safe_left, 0
        self.terminated = self.truncated = False

    def step(self, action: int) -> float:
        """Open the cell `y * width + x`, and return the reward."""
        if self.terminated:
            return 0.0
        board = self.board
        outline, safe_before = board.outline, board.safe_left
        cell = outline.playable_cell(action % outline.width, action // outline.width)
        if cell >= 0:
            board.reveal(cell)
        self._steps += 1
        self.terminated = board.finished
        self.truncated = not board.finished and self._steps >= self._most_steps
        if self._rewards_progress and self._safe_cells:
            return (safe_before - board.safe_left) / self._safe_cells
        return 1.0 if board.finished and board.state is State.WON else 0.0


def step_all(
    everyone: list[Episodes], actions: list[int]
) -> tuple[list[bytearray], list[float], bytearray, bytearray]:
    """Step each, or deal it afresh if its last step ended it.

    Returns their visible runs, and each one's reward, `terminated` and `truncated`.
    """
    count = len(everyone)
    rewards, terminated, truncated = [0.0] * count, bytearray(count), bytearray(count)
    runs = []
    for place in range(count):
        episodes = everyone[place]
        if episodes.terminated or episodes.truncated:
            episodes.deal()
        else:
            rewards[place] = episodes.step(actions[place])
            terminated[place], truncated[place] = episodes.terminated, episodes.truncated
        runs.append(episodes.board.visible)
    return runs, rewards, terminated, truncated
