class TournamentError(Exception):
    """Each argument is one line for the user: a cause and its cure."""

    def __str__(self) -> str:
        return "\n".join(self.args)
