"""Records games at a seat, with no socket."""

from collections import deque

from maifi_udp.protocol.messages import Action, ActionFieldBatch, NewGame
from maifi_udp.tournament.model.entrants import RemoteEntrant
from maifi_udp.tournament.play.clock import BotClock
from maifi_udp.tournament.play.seat import Seat
from tests.bots.offline import info_of


def recorded(deck, game, player):
    """`player` is given the live board, and yields the cells to reveal in each request."""
    records = []
    seat = Seat(deck, RemoteEntrant(name="a"), BotClock(), deque([game]), records.append)
    seat.handle(NewGame(), (), 0)
    for cells in player(seat.board):
        seat.handle(ActionFieldBatch([Action("reveal", x, y) for x, y in cells]), (), 0)
        if records:
            return records[0]
    seat.handle(NewGame(), (), 0)
    return records[0]


def as_player(bot_class):
    def play(board):
        bot = bot_class(info_of(board))
        while True:
            yield bot.moves(info_of(board))

    return play
