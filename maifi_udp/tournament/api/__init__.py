"""The front of a tournament. The command line and the league use nothing else of it.

`tournament` and `results` are the Python API, which `maifi_udp.tournament` exports. The other
modules serve our own front ends.
"""
