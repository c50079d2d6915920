"""One bot at one seat: its clocks, its process and its link."""
