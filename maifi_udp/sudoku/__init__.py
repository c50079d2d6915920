"""Sudoku: a board that travels with each request, so the server keeps no state."""
