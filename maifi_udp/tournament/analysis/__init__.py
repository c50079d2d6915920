"""What the records mean: replays, verification, grading and luck."""
