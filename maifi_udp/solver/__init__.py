"""Counts the layouts of mines that fit a board. It sees only what a player sees."""
