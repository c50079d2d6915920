"""What the tests of copies share."""

import pickle


def pickled(original):
    return pickle.loads(pickle.dumps(original))


def played_out(game, bot, info):
    seen = []
    while info.state == "inprogress":
        for cell in bot.moves(info):
            seen.append(info := game.reveal(*cell))
    return seen
