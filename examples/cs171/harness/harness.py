"""Plays the class `MyAI` of a submission at a seat, by the rules of the CS171 shell.

There, coordinates count from the bottom left, and an agent learns one number for each cell that it
uncovers. So the harness keeps a flood to itself, and answers from it when the agent gets there.

In a world whose start floods, the agent starts on the first 0 of the flood, which may not be the
cell that the file names.
"""

import re
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

from AI import AI

from maifi_udp import Client
from maifi_udp.bots import mine_probabilities

NO_NUMBER = -1


def load_the_agent():
    """A team may hand in its whole shell, or a file that a course site has renamed."""
    files = sorted(Path().rglob("*.py"), key=lambda file: (file.stem != "MyAI", len(file.parts)))
    for file in files:
        if re.search(rb"(?m)^\W*class\s+MyAI\b", file.read_bytes()):
            sys.path.append(str(file.parent))
            spec = spec_from_file_location("MyAI", file)
            sys.modules["MyAI"] = module = module_from_spec(spec)
            spec.loader.exec_module(module)
            return module.MyAI
    sys.exit("no Python file has a class MyAI; hand in MyAI.py")


class Game:
    def __init__(self, client, info):
        self.client, self.info, self.has_opened_a_cell = client, info, False

    def uncover(self, x, y):
        """The number in that cell, by the agent's coordinates."""
        info = self.info
        if not (0 <= x < info.width and 0 <= y < info.height):
            raise ValueError(f"the agent uncovered ({x}, {y}), which is off the board")
        row = info.height - 1 - y
        if info.layout[row][x] == " ":
            self.open(int(x), int(row))
        shown = self.info.layout[row][x]
        return int(shown) if shown.isdigit() else NO_NUMBER

    def open(self, x, row):
        self.info, self.has_opened_a_cell = self.client.reveal(x, row), True

    def start(self):
        """An open 0, or else the middle. A seat does not say which 0 of a flood came first."""
        x, row = next(iter(self.info.cells("0")), (self.info.width // 2, self.info.height // 2))
        return x, self.info.height - 1 - row

    def play(self, agent_class):
        x, y = self.start()
        number = self.uncover(x, y)
        agent = agent_class(self.info.height, self.info.width, self.info.mines, x, y)
        while self.info.state == "inprogress":
            action = agent.getAction(number)
            if (move := AI.Action(action.getMove())) is AI.Action.LEAVE:
                return
            is_a_flag = move is not AI.Action.UNCOVER
            number = NO_NUMBER if is_a_flag else self.uncover(action.getX(), action.getY())

    def give_up(self, pick):
        """A seat deals a board again until a cell of it is opened, so `pick` one by its risk."""
        if self.info.state == "inprogress" and not self.has_opened_a_cell:
            chances = mine_probabilities(self.info)
            self.open(*pick(chances, key=chances.get))


def main():
    agent_class = load_the_agent()
    with Client() as client:
        while (info := client.new_game()).state != "none":
            game = Game(client, info)
            try:
                game.play(agent_class)
            except BaseException:
                game.give_up(min)  # A safe cell, so that the game counts as a crash.
                raise
            game.give_up(max)


if __name__ == "__main__":
    main()
