"""Turns whatever names a bot into a program that can be launched, or into the reason why not.

`source.py` says what every kind of entry must do. What was handed in is a stranger's, so nothing
in it is trusted, and no flaw in it stops a run.
"""
