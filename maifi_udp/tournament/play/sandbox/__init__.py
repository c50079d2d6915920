"""Shuts a bot in with bubblewrap: its own files, network and processes, and nothing else's.

No entrant's text ever reaches bubblewrap, as an argument or as a variable. The bot's command and
environment go to `entrance.py`, which takes them up only once it is inside.
"""
