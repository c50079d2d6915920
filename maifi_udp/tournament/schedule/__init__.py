"""Which games are played next, and when a bot stops playing."""
