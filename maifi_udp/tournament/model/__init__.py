"""The plain values of a tournament: its terms, stages, boards, entrants and records."""
