"""The plain values of a tournament: its settings, stages, boards, entrants and records."""
