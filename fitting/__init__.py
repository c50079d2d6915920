"""Fits the judge of the deep bot to games that it plays against the mines: `python -m fitting`."""
