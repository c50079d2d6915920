"""Plays a bot straight on a board, with no server between them."""

from maifi_udp import GameInfo
from maifi_udp.game.board import Board


def info_of(board):
    view = board.view()
    return GameInfo(view.state, view.height, view.width, view.mines, view.layout, game=1)


def positions(bot_class, rules, seed, board=None):
    """Each board that the bot has to move on."""
    board = board or Board(rules, str(seed))
    bot = bot_class(info_of(board))
    while not board.finished:
        yield (info := info_of(board))
        moves = bot.moves(info)
        assert moves
        assert all(info.layout[y][x] == " " for x, y in moves)
        for x, y in moves:
            board.reveal(board.outline.cell(x, y))
