"""The tables of a front end that has a terminal."""

from maifi_udp.tournament.reports.tables import new_table, plain_console, print_standings

__all__ = ["new_table", "plain_console", "print_standings"]
