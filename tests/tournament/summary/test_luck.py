"""Seeded simulations of games whose true win rate is known."""

import random
from statistics import fmean, stdev, variance

import pytest

from maifi_udp.bots import SimpleBot
from maifi_udp.tournament.model.deck import Deck
from maifi_udp.tournament.model.settings import StageSettings
from maifi_udp.tournament.model.stages import PlannedStage
from maifi_udp.tournament.summary.grading import Grader
from maifi_udp.tournament.summary.luck import ControlVariates, Risk, Suspicion
from maifi_udp.tournament.summary.replay import Replay
from tests.bots.offline import info_of
from tests.tournament.summary.playing import as_player, recorded

#: For each phase of a made-up game: how likely a guess is needed, and its chance of a mine.
STRONG, WEAK, LOSER = [(0.2, 0.1), (0.1, 0.5)], [(0.9, 0.2), (0.6, 0.3), (0.5, 0.5)], [(1, 0.6)] * 3


def true_rate(phases):
    rate = 1
    for needed, chance in phases:
        rate *= 1 - needed * chance
    return rate


def simulated(phases, draws, share_of_mines=1.0):
    risks = []
    for (needed, chance), unsettled, (one, other) in zip(phases, (200, 50, 4), draws, strict=False):
        if one < needed:
            risks.append(Risk(chance, unsettled, survived=other >= chance * share_of_mines))
            if not risks[-1].survived:
                return False, risks
    return True, risks


def boards(dice, games):
    return {game: [(dice.random(), dice.random()) for _ in range(3)] for game in range(games)}


def scores(phases, draws):
    control_variates = ControlVariates()
    for game, board in draws.items():
        control_variates.add(game, *simulated(phases, board))
    return control_variates


def assert_unbiased_and_covering(estimates, truth):
    values = [estimate.value for estimate in estimates]
    assert abs(fmean(values) - truth) < 3.5 * stdev(values) / len(values) ** 0.5
    # 95%, less three standard errors of 300 trials.
    assert fmean(low <= truth <= high for _, (low, high) in estimates) > 0.912


@pytest.mark.parametrize("games", [10, 40, 200])
@pytest.mark.parametrize("phases", [STRONG, WEAK, LOSER], ids=["strong", "weak", "loser"])
def test_a_win_rate_is_unbiased_and_its_interval_covers(phases, games):
    dice = random.Random(games)
    trials = [scores(phases, boards(dice, games)) for _ in range(300)]
    assert_unbiased_and_covering([trial.win_rate() for trial in trials], true_rate(phases))


@pytest.mark.parametrize("games", [10, 100])
def test_so_is_a_difference_on_the_same_boards(games):
    dice, estimates = random.Random(games), []
    for _ in range(300):
        draws = boards(dice, games)
        estimates.append(scores(STRONG, draws).lead_over(scores(WEAK, draws)))
    assert_unbiased_and_covering(estimates, true_rate(STRONG) - true_rate(WEAK))


def test_a_lead_rests_on_the_games_that_both_played():
    def control_variates(results):
        made = ControlVariates()
        for game, mark in enumerate(results):
            made.add(game, mark == "W", []) if mark != " " else None
        return made

    assert control_variates("WW WWL").lead_over(control_variates("L WWLLWW")).value == 0.5
    assert (
        control_variates("W").win_rate()
        is control_variates("WW").lead_over(control_variates(" WW"))
        is None
    )


def blind_batches(board):
    while True:
        yield info_of(board).cells()[::5][:3]


@pytest.mark.parametrize("player", [as_player(SimpleBot), blind_batches], ids=["simple", "batches"])
def test_in_real_games_luck_averages_nothing(player):
    deck, control_variates, suspicion = (
        Deck([PlannedStage(settings=StageSettings(seed="luck", width=5, height=4, mines=3))]),
        ControlVariates(),
        Suspicion(),
    )
    for game in range(1, 1501):
        record = recorded(deck, game, player)
        grader = Grader(Replay(deck, "a", record), measures_luck=True)
        list(grader.moves())
        control_variates.add(game, record.outcome == "won", grader.risks)
        suspicion.note(grader.risks)
    luck = list(map(sum, zip(*control_variates.luck, strict=True)))
    assert abs(fmean(luck)) < 3.5 * stdev(luck) / 1500**0.5
    assert not suspicion.is_too_lucky
    low, high = control_variates.win_rate().ci95
    assert ((high - low) / 2 / 1.96) ** 2 * 1500 < variance(control_variates.wins)


@pytest.mark.parametrize(
    ("share_of_mines", "games", "flagged"), [(1, 500, 0), (0, 100, 30), (0.6, 500, 30)]
)
def test_only_a_bot_that_dodges_mines_is_too_lucky(share_of_mines, games, flagged):
    dice, suspicions = random.Random(1), [Suspicion() for _ in range(30)]
    for suspicion in suspicions:
        for board in boards(dice, games).values():
            suspicion.note(simulated(WEAK, board, share_of_mines)[1])
    assert sum(suspicion.is_too_lucky for suspicion in suspicions) == flagged


@pytest.mark.parametrize(("coin_tosses", "is_flagged"), [(19, False), (21, True)])
def test_the_threshold_is_one_in_a_million(coin_tosses, is_flagged):
    suspicion = Suspicion()
    suspicion.note([Risk(0.5, 2, survived=True)] * coin_tosses)
    assert suspicion.is_too_lucky is is_flagged
