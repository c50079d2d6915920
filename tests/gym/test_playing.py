import gymnasium
import numpy as np
import pytest

from maifi_udp import Game
from maifi_udp.gym import as_bot, evaluate, play
from maifi_udp.tournament import Tournament
from tests.tournament.cups import rows

BOARD = {"width": 5, "height": 4, "mines": 2}


def first_closed(boards):
    """For one board or a batch."""
    return (boards == -1).reshape(*boards.shape[:-2], -1).argmax(axis=-1)


def test_a_policy_that_is_stuck_gives_its_games_up():
    assert play(lambda board: 1, 2, client=Game(), minefield=["*.*."]) == (0, 2)
    assert play(first_closed, 2, client=Game(), minefield=["..*"]) == (2, 2)
    assert evaluate(lambda boards: [1] * len(boards), 2, minefield=["*.*."])[2:] == (0, 2)


@pytest.mark.usefixtures("in_tmp")
def test_play_evaluate_and_a_cup_meet_the_same_series():
    Tournament(bots={"p": as_bot(first_closed)}, games=60, seed="s", db="cup.db", **BOARD).run()
    won = sum(row["outcome"] == "won" for row in rows())
    assert 0 < won < 60
    assert play(first_closed, 60, client=Game(), seed="s", **BOARD) == (won, 60)
    for batch in (1, 7, 1024):
        found = evaluate(first_closed, 60, batch=batch, seed="s", **BOARD)
        assert (found.win_rate, found.won, found.played) == (won / 60, won, 60)
        assert found.ci95[0] < found.win_rate < found.ci95[1]


@pytest.mark.usefixtures("in_tmp")
def test_the_odds_as_a_reward_are_the_score_of_a_cup():
    bots = {"p": as_bot(first_closed)}
    Tournament(bots=bots, games=30, seed=5, score="odds", db="cup.db", **BOARD).run()
    env = gymnasium.make("maifi/Minesweeper-v0", reward="odds", **BOARD)
    env.reset(seed=5)
    rewards = []
    for _ in range(30):
        (board, _), is_over, total = env.reset(), False, 0
        while not is_over:
            board, reward, is_over, *_ = env.step(first_closed(board))
            total += reward
        rewards.append(total)
    assert rewards == pytest.approx([float(row["odds"]) for row in rows()], abs=1e-4)
    assert any(0 < reward < 1 for reward in rewards)


def test_a_policy_that_answers_wrongly_is_told_how():
    with pytest.raises(ValueError, match="give 3 actions"):
        evaluate(lambda boards: np.int64(0), 3)
    with pytest.raises(ValueError, match="chose 81; it must be from 0 to 80"):
        as_bot(lambda board: 81)(Game().new_game())
