"""A match's rounds and its result, in words for an audience. The page and the report share them."""

from collections.abc import Iterator
from itertools import accumulate

from maifi_udp.protocol.messages import ACTION_NUMBERS
from maifi_udp.text.wording import counted, listed
from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.judging import Check
from maifi_udp.tournament.model.records import GameRecord, Outcome, unpack_requests
from maifi_udp.tournament.reports.plain_words import DEEDS
from maifi_udp.tournament.reports.time_phrases import in_micros
from maifi_udp.tournament.storage.reader import ResultsFile
from maifi_udp.tournament.summary.bots import BotSummary
from maifi_udp.tournament.summary.comparisons import BOUNDS
from maifi_udp.tournament.summary.replay import Replay
from maifi_udp.tournament.summary.summary import Summary

_DEEDS = DEEDS | {Outcome.FORFEIT: "did not play"}
_MOST_NAMED_IN_A_LINE = 6


def round_data(file: ResultsFile, contest: Contest, game: int) -> dict[str, object]:
    """All that a page needs to replay a round that is over, with the table as it then stood."""
    places = order_of_finishing(contest, game)
    records = ((name, file.record(entry, game)) for name, entry in contest.bots.items())
    runs = [_run(contest, name, record, places.get(name)) for name, record in records if record]
    so_far = Summary(contest.only([contest.stages[0].part(0, game)]))
    return {"number": game, "runs": runs, "table": list(map(_row, so_far.bots))}


def order_of_finishing(contest: Contest, game: int) -> dict[str, int]:
    """The place of each bot that scored, best first. Equal scores share one."""
    games = range(game, game + 1)
    scores = {name: sum(sheet.scores(games)) for name, sheet in contest.sheets.items()}
    in_order = sorted(filter(scores.get, scores), key=lambda name: -scores[name])
    return {name: 1 + sum(other > scores[name] for other in scores.values()) for name in in_order}


def round_in_a_line(contest: Contest, game: int) -> str:
    def result(name: str) -> str:
        sheet = contest.sheets[name]
        if name in places:
            return f"{name} {in_micros(sheet.times[game - 1])}"
        return f"{name} {_DEEDS[sheet.outcome(game) or Outcome.FORFEIT]}"

    places = order_of_finishing(contest, game)
    names = [*places, *(name for name in contest.bots if name not in places)]
    more = ", ..." if len(names) > _MOST_NAMED_IN_A_LINE else ""
    results = ", ".join(map(result, names[:_MOST_NAMED_IN_A_LINE]))
    return f"round {game} of {contest.highest_number}: {results}{more}"


def result_in_words(summary: Summary) -> list[str]:
    """A headline for a match that is over, and then the sentences that bear it out."""
    leader, *others = summary.bots
    if not leader.score:
        return ["Nobody cleared a board"]
    if not others:
        return [f"{leader.name} has played every round", _how_it_did(leader)]
    if summary.shares_its_rank(leader):
        tied = [bot.name for bot in summary.bots if bot.rank == 1]
        return [f"{listed(tied[:-1])} and {tied[-1]} share first place", "Their points are equal."]
    return list(_on_the_leader(summary, leader, others[0]))


def result_in_a_paragraph(summary: Summary) -> str:
    headline, *reasons = result_in_words(summary)
    return " ".join([f"{headline}.", *reasons])


def _on_the_leader(summary: Summary, leader: BotSummary, rival: BotSummary) -> Iterator[str]:
    pair = summary.main_comparisons[0]
    # Scores need many rounds for a verdict. Being quicker, and failing no board more, needs few.
    is_quicker = pair.times is not None and pair.times.are_below(BOUNDS[Check.FASTER])
    is_clear = pair.winner == leader.name or (is_quicker and not pair.only_b)
    yield f"{leader.name} wins the match" if is_clear else f"{leader.name} comes first"
    yield _how_it_did(leader)
    if is_clear:
        yield f"Its lead over the runner-up, {rival.name}, is more than luck."
    else:
        yield f"{rival.name} came second, and these rounds cannot rule out that it was only luck."


def _how_it_did(bot: BotSummary) -> str:
    contest = bot.contest
    rounds = contest.highest_number
    places = (order_of_finishing(contest, game).get(bot.name) for game in range(1, rounds + 1))
    firsts = sum(place == 1 for place in places)
    cleared = f"{bot.wins} of {counted(rounds, 'board')}"
    return f"It cleared {cleared}, and was the best in {counted(firsts, 'round')}."


def _run(contest: Contest, name: str, record: GameRecord, place: int | None) -> dict[str, object]:
    replay = Replay(contest.deck, name, record)
    moves = [(ACTION_NUMBERS[action], x, y) for action, x, y in replay.moves()]
    requests = list(unpack_requests(record.requests or b""))
    result = _DEEDS[record.outcome]
    if place:
        result = in_micros(record.think_us)
        if record.odds and record.odds < 1:
            result += f", at odds of {record.odds:.0%}"
    return {
        "bot": name,
        "outcome": record.outcome,
        "place": place,
        "result": result,
        "micros": record.think_us,
        "start": replay.start,
        "solution": replay.board.solution(),
        "moves": moves,
        # For each request: when it came, and how many moves had been made with it.
        "times": list(accumulate(each.micros for each in requests)),
        "steps": list(accumulate(each.moves for each in requests)),
    }


def _row(bot: BotSummary) -> dict[str, object]:
    lag = bot.entry.network.quickest_turn_us if bot.entry.network else None
    return {
        "rank": bot.rank,
        "bot": bot.name,
        "points": f"{bot.points:.2f}",
        "cleared": bot.wins,
        "time": in_micros(bot.time_us.p50) if bot.time_us else "",
        "lag": "" if lag is None else in_micros(lag),
    }
