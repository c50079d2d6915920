"""The base class of an agent, under the names that agents import."""

from enum import Enum


class AI:
    class Action(Enum):
        LEAVE = 0
        UNCOVER = 1
        FLAG = 2
        UNFLAG = 3
