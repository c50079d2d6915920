"""Fits the judge of the deep bot to games that it plays against the mines: `python -m fitting`.

It takes about seven minutes on two cores, needs NumPy, and uses no data but 145,000 games of its
own. A new fit gives other weights, and so other moves.

Each position is trained towards what looking one move further says of it. Those games must open
cells one at a time after a guess, as the search does. Otherwise the judge is biased on half-opened
positions, and a guess looks better or worse just for having been searched further.
"""
