"""Wires a game's service to the transports, and runs them in one process."""
