"""The one owner of the score: what a game is worth, the ranks and the verdicts."""
