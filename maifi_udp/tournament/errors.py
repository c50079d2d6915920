class TournamentError(Exception):
    """The message is one line for the user: the cause and the cure."""
