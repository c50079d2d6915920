"""An agent in the course's style. It uncovers what a single number proves safe, or else guesses."""

from itertools import product

from Action import Action
from AI import AI


class MyAI(AI):
    def __init__(self, rowDimension, colDimension, totalMines, startX, startY):
        self.covered = set(product(range(colDimension), range(rowDimension)))
        self.total_mines, self.mines, self.numbers = totalMines, set(), {}
        self.last = startX, startY

    def getAction(self, number):
        if number >= 0:
            self.numbers[self.last] = number
            self.covered.remove(self.last)
        if len(self.covered) == self.total_mines:
            return Action(AI.Action.LEAVE)
        for (x, y), count in self.numbers.items():
            around = self.covered.intersection(product((x - 1, x, x + 1), (y - 1, y, y + 1)))
            if unknown := around - self.mines:
                if count == len(around):
                    self.mines.add(mine := min(unknown))
                    return Action(AI.Action.FLAG, *mine)
                if count == len(around & self.mines):
                    return self.uncover(min(unknown))
        return self.uncover(min(self.covered - self.mines))

    def uncover(self, cell):
        self.last = cell
        return Action(AI.Action.UNCOVER, *cell)
