"""What the records mean: statistics, standings and replays."""
