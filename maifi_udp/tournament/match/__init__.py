"""A live match: a lobby, rounds in which all play one board at once, and a page to watch them.

It is a director of the engine, and has no seat, clock or score of its own.
"""
