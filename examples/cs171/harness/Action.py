"""What an agent returns from `getAction`."""


class Action:
    def __init__(self, action, x=0, y=0):
        self._move, self._x, self._y = action, x, y

    def getMove(self):
        return self._move

    def getX(self):
        return self._x

    def getY(self):
        return self._y
