"""Why a board cannot be made. Each message names the cause and the cure."""


class RulesError(ValueError):
    """A board that cannot exist, or settings that conflict."""


class LimitError(RulesError):
    """A board past a size limit."""
