"""What `analyze` found, for the terminal."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import pairwise

from rich.console import Console
from rich.text import Text

from maifi_udp.system.shell import as_a_command
from maifi_udp.text.wording import counted, decimals_for, printable
from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.reports.reviews import caveats
from maifi_udp.tournament.reports.stages import describe_stages
from maifi_udp.tournament.reports.tables import new_table
from maifi_udp.tournament.reports.verdicts import points
from maifi_udp.tournament.storage.reader import ResultsFile
from maifi_udp.tournament.summary.grading import GRADE_MEANINGS, Grade
from maifi_udp.tournament.summary.review import BotReview, Finding, Review, ranked

_SHARED_ONLY = ", on the games that both played"


def print_review(console: Console, review: Review) -> None:
    contest = review.contest
    for stage, title in zip(contest.stages, describe_stages(contest), strict=True):
        if len(contest.stages) > 1:
            _say(console, title, "bold underline")
        _print_stage(console, review, review.parts[stage.id])
        if len(contest.stages) > 1:
            console.print()
    for caveat in caveats(review):
        _say(console, f"note: {caveat}")


def _say(console: Console, line: str, style: str = "") -> None:
    console.print(Text(printable(line), style), soft_wrap=True)


def _print_stage(console: Console, review: Review, bots: Mapping[str, BotReview]) -> None:
    file = review.file
    contest = review.contest
    names = ranked(bots)
    say = partial(_say, console)
    for name in names:
        bot = bots[name]
        say(f"{name} won {bot.wins} of {counted(bot.games, 'game')} ({bot.win_rate:.1%})", "bold")
        if estimate := bot.control_variates.win_rate():
            decimals = decimals_for(estimate.ci95)
            rate, low, high = (f"{each:.{decimals}%}" for each in (estimate.value, *estimate.ci95))
            say(f"with luck removed: {rate} (95% interval: {low} to {high})")
        if review.whole[name].suspicion.is_too_lucky:
            say(
                "too lucky: an honest bot's guesses would survive this often less than once in a "
                "million; it may know where the mines are",
                "red",
            )
        table = new_table("class", "lost games", "guesses", "meaning")
        for grade, meaning in GRADE_MEANINGS.items():
            table.add_row(grade, str(bot.losses[grade]), str(bot.guesses[grade]), meaning)
        if others := bot.games - bot.wins - bot.losses.total():
            table.add_row("no mine", str(others), "", "resigned, timeout, crash or forfeit")
        console.print("", table)
        if bot.forced_guesses:
            say(
                f"forced guesses, which are never mistakes: {bot.forced_guesses} of these, "
                f"and they lost {counted(bot.forced_losses, 'game')}"
            )
        console.print()
        for line in _mistakes(file, contest, bot):
            say(line)

    has_baseline = contest.judging.baseline in names
    pairs = contest.judging.comparisons(names) if has_baseline else pairwise(names)
    for a, b in pairs:
        if estimate := bots[a].control_variates.lead_over(bots[b].control_variates):
            low, high, lead = points(estimate.ci95, contest.judging.margin, estimate.value)
            interval = f" (95% interval: {low} to {high})" if review.can_compare else ""
            say(
                f"with luck removed, {a} less {b} is {lead} points{interval}"
                + ("" if bots[a].games == bots[b].games else _SHARED_ONLY)
            )


def _mistakes(file: ResultsFile, contest: Contest, bot: BotReview) -> Iterator[str]:
    if bot.worst:
        is_certain = bot.worst[0].guess.grade is not Grade.RISKIER_GUESS
        yield (
            "its worst mistakes:"
            if is_certain
            else "its riskiest guesses, which need not be mistakes:"
        )
        for finding in bot.worst:
            guess = finding.guess
            cell = "x={} y={}".format(*guess.cell)
            where = f"{contest.deck.title(finding.game)}, move {guess.move}"
            yield f"  {where}: {cell} had {guess.odds_in_words()}"
            if file.path:
                yield f"    {_replay_command(file.path_as_argument, finding)}"
        yield ""


def _replay_command(file: str, finding: Finding) -> str:
    where = ("--game", str(finding.game), "--until", str(finding.guess.move), "--last", "2")
    return as_a_command(["maifi-udp", "replay", file, "--bot", finding.bot, *where])
