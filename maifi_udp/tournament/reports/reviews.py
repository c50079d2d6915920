"""What `analyze` found: as JSON, as rows of CSV, and as board files."""

from collections.abc import Mapping
from itertools import combinations, count
from pathlib import Path

from maifi_udp.boardfiles.folders import write_minefield
from maifi_udp.text.wording import as_cell, counted
from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.stages import stage_of
from maifi_udp.tournament.reports.remarks import mixed_versions
from maifi_udp.tournament.reports.verdicts import on_boards_from_files
from maifi_udp.tournament.summary.grading import Grade
from maifi_udp.tournament.summary.luck import Estimate
from maifi_udp.tournament.summary.review import BotReview, Finding, Review, ranked

_CSV_HEADER = "bot,game,move,x,y,class,chance,lowest_chance,fatal,board,forced"


def caveats(review: Review) -> list[str]:
    contest = review.contest
    notes = mixed_versions(map(contest.bot, review.names))
    if not all(stage.settings.deals_evenly for stage in contest.stages):
        boards = "from files" if contest.has_board_files else "that need no guess"
        notes.append(
            f"luck cannot be removed or judged for boards {boards}, since their mines were not "
            "dealt at random; the grades assume that they were"
        )
    notes += on_boards_from_files(contest)
    if games := sum(bot.games_without_requests for bot in review.whole.values()):
        notes.append(
            f"the file does not hold the batches of {counted(games, 'game')}, so each move "
            "there is graded as if the bot had seen the one before"
        )
    return notes


def summary(review: Review) -> dict[str, object]:
    stages = [
        {"name": stage.name, **_summary_of(review, review.parts[stage.id])}
        for stage in review.contest.stages
        if stage.name
    ]
    return {**_summary_of(review, review.whole), "stages": stages, "notes": caveats(review)}


def _summary_of(review: Review, reviews: Mapping[str, BotReview]) -> dict[str, object]:
    bots = [
        {
            "name": name,
            "games": (bot := reviews[name]).games,
            "wins": bot.wins,
            "guesses": {grade: bot.guesses[grade] for grade in Grade},
            "losses": {grade: bot.losses[grade] for grade in Grade},
            **_adjusted("win_rate", bot.control_variates.win_rate()),
            "too_lucky": bot.suspicion.is_too_lucky,
            "forced_guesses": bot.forced_guesses,
            "forced_losses": bot.forced_losses,
        }
        for name in ranked(reviews)
    ]
    pairs = [
        {
            "a": a,
            "b": b,
            **_adjusted(
                "difference",
                reviews[a].control_variates.lead_over(reviews[b].control_variates),
                has_an_interval=review.can_compare,
            ),
        }
        for a, b in combinations(ranked(reviews), 2)
    ]
    return {"bots": bots, "pairs": pairs}


def csv_header(contest: Contest) -> str:
    return f"{_CSV_HEADER},stage" if contest.has_stages else _CSV_HEADER


def csv_row(contest: Contest, finding: Finding) -> tuple[object, ...]:
    bot, game, guess, _ = finding
    odds = (guess.chance, guess.lowest_chance)
    file = as_cell(contest.boards[game].name if game in contest.boards else "")
    stage = [as_cell(stage_of(contest.stages, game).name)] if contest.has_stages else []
    return (
        as_cell(bot),
        game,
        guess.move,
        *guess.cell,
        guess.grade,
        *odds,
        int(guess.is_fatal),
        file,
        int(guess.is_forced),
        *stage,
    )


def save_position(folder: Path, contest: Contest, finding: Finding) -> None:
    """A board from an earlier analysis is someone's test by now, so none is overwritten."""
    assert finding.position is not None
    guess = finding.guess
    stem = (
        f"{contest.bots[finding.bot].file_stem}-game{finding.game}-move{guess.move}-{guess.grade}"
    )
    for copy in count(1):
        if write_minefield(
            folder / (f"{stem}.txt" if copy == 1 else f"{stem}-{copy}.txt"), finding.position
        ):
            return


def _adjusted(
    what: str, estimate: Estimate | None, *, has_an_interval: bool = True
) -> dict[str, object]:
    value, interval = estimate or (None, None)
    return {f"adjusted_{what}": value, "adjusted_ci95": interval if has_an_interval else None}
