"""The rules of Minesweeper. Knows no JSON, no socket and no clock."""
