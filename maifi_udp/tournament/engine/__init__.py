"""Plans a run, plays it, and tells its caller what happens."""
