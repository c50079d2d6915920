"""A report's title, and the one sentence that says who won, by how much and how surely."""

from maifi_udp.text.wording import counted, listed
from maifi_udp.tournament.reports import phrases
from maifi_udp.tournament.reports.plain_words import unit_of_a_lead
from maifi_udp.tournament.scoring.pairs import Pair
from maifi_udp.tournament.scoring.sequential import Verdict
from maifi_udp.tournament.scoring.standings import Standing, Standings

_MOST_NAMED = 3


def title(names: list[str]) -> str:
    if len(names) == 1:
        return f"How {names[0]} played"
    return " against ".join(names) if len(names) == 2 else f"A tournament of {_several(names)}"


def on_one_bot(standings: Standings, bot: Standing) -> str:
    """It names no other bot."""
    contest, score = standings.contest, _score(bot)
    if not bot.sheet.games:
        return f"{bot.name} has played no game yet."
    if bot.only_forfeits and bot.entry.withdrawal:
        return f"{bot.name} forfeits every game: {bot.entry.withdrawal.cause}."
    so_far = "" if standings.is_complete else "So far, "
    if not standings.bots[1:]:
        interval = f" (95% interval {phrases.mean_score(bot)[1]})"
        has_one = contest.draws_boards and not contest.ranks_by_points
        return f"{so_far}{bot.name} has {score}{interval * has_one}."
    verb = "shares rank" if _sharing(standings, bot.rank)[1:] else "ranks"
    doubt = "; that can change, since games remain" * bool(so_far)
    return f"{so_far}{bot.name} {verb} {bot.rank} of {len(standings.bots)}, with {score}{doubt}."


def on_the_winner(standings: Standings) -> str:
    bots = standings.bots
    if len(bots) == 1:
        return on_one_bot(standings, bots[0])
    if not any(bot.sheet.played() for bot in bots):
        return "No bot could play." if standings.is_complete else "No bot has played a game yet."
    leader, runner_up, *_ = bots
    if standings.is_complete and (tied := _sharing(standings, 1))[1:]:
        who = listed(tied) if tied[_MOST_NAMED:] else _several(tied)
        return f"{who} share first place, each with {_score(leader)}."
    pair = next((each for each in standings.pairs if leader.name in (each.a, each.b)), None)
    if pair is None or not pair.judged.games:
        is_by_stage = bool(standings.parts) and standings.judging.until_decided
        return f"{_place(standings, False)}{'; each stage has its own verdict' * is_by_stage}."
    winner = {Verdict.A: pair.a, Verdict.B: pair.b}.get(pair.verdict)
    met_the_runner_up = runner_up.name in (pair.a, pair.b)
    place = _place(standings, met_the_runner_up and winner == leader.name)
    untested = f", but it was not compared with the runner-up {runner_up.name}"
    untested *= standings.is_complete and not (met_the_runner_up or standings.race)
    return f"{place}, {_lead(standings, pair)}; {_how_surely(standings, pair)}{untested}."


def _several(names: list[str]) -> str:
    if 1 < len(names) <= _MOST_NAMED:
        return f"{', '.join(names[:-1])} and {names[-1]}"
    return counted(len(names), "bot")


def _sharing(standings: Standings, rank: int) -> list[str]:
    return [bot.name for bot in standings.bots if bot.rank == rank]


def _place(standings: Standings, is_clear: bool) -> str:
    leader = standings.bots[0]
    if not standings.is_complete:
        return f"So far, {leader.name} leads with {_score(leader)}"
    place = f"{leader.name} {'wins' if is_clear else 'comes first'}"
    if standings.race and (final := standings.race.final):  # Its rate over the race is inflated.
        return f"{place} after a final on {counted(final.stage.games, 'fresh board')}"
    return f"{place} with {_score(leader)}"


def _score(bot: Standing) -> str:
    contest = bot.contest
    if contest.ranks_by_points and contest.games_left(bot.name):
        return f"{counted(bot.points, 'point')} from {counted(bot.sheet.games, 'game')}"
    if contest.ranks_by_points:
        return f"{bot.points:.15g} of {counted(contest.most_points, 'point')}"
    article = "an estimated" if contest.is_scored_by_the_odds else "a"
    return f"{article} {phrases.name_of_the_mean(contest)} of {phrases.mean_score(bot)[0]}"


def _from_the_leaders_side(standings: Standings, pair: Pair) -> list[str]:
    """The `phrases.points` of its lead."""
    sign = 1 if pair.a == standings.bots[0].name else -1
    low, high = sorted(sign * end for end in pair.ci95)
    unit = unit_of_a_lead(standings)
    return phrases.points((low, high), pair.margin, sign * pair.judged.lead, unit)


def _lead(standings: Standings, pair: Pair) -> str:
    contest, (*_, lead) = standings.contest, _from_the_leaders_side(standings, pair)
    rival = pair.b if pair.a == standings.bots[0].name else pair.a
    named = f"the baseline {rival}" if rival == standings.judging.baseline else rival
    named += " (which was withdrawn)" * bool(contest.bots[rival].withdrawals)
    if not pair.judged.lead:
        return f"level with {named}"
    if contest.ranks_by_points and standings.is_complete:
        gap = round(standings.bots[0].points - standings.bot(rival).points, 6)
        return f"{gap:.15g} more than {named}"
    # Stopping at a verdict inflates the lead, so there the interval alone says how much.
    amount = f" by {lead[1:]} {unit_of_a_lead(standings).many}" * (not pair.judging.until_decided)
    where = "" if standings.is_complete else " in the games that both have played"
    return f"{'behind' if lead[0] == '-' else 'ahead of'} {named}{amount}{where}"


def _how_surely(standings: Standings, pair: Pair) -> str:
    contest = standings.contest
    if not (standings.is_complete or pair.judging.until_decided):
        return "the verdict must wait for the last game"
    if contest.has_board_files:
        return "with boards from files, the games cannot show which bot is stronger"
    low, high, _ = _from_the_leaders_side(standings, pair)
    judgement = {
        Verdict.UNDECIDED: "these games cannot tell the two apart",
        Verdict.WITHIN_MARGIN: "the two are as good as equal",
    }.get(pair.verdict, "that is more than luck")
    if pair.judging.until_decided or not pair.judged.lead:  # No unit has been named yet.
        high += f" {unit_of_a_lead(standings).many}"
    return f"{judgement} (we are 95% sure that its true lead is from {low} to {high})"
