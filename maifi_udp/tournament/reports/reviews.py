"""What `analyze` found: as JSON, as rows of CSV, and as board files."""

from itertools import combinations, count
from pathlib import Path

from maifi_udp.boardfiles.folders import write_minefield
from maifi_udp.text.wording import counted
from maifi_udp.tournament.analysis.grading import Grade
from maifi_udp.tournament.analysis.luck import Estimate
from maifi_udp.tournament.analysis.review import Finding, Review
from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.reports.exports import as_cell
from maifi_udp.tournament.reports.phrases import mixed_versions

CSV_HEADER = "bot,game,move,x,y,class,chance,lowest_chance,fatal,board"


def caveats(review: Review) -> list[str]:
    contest = review.contest
    notes = mixed_versions(map(contest.bot, review.bots))
    if any(stage.terms.from_files for stage in contest.stages):
        notes.append(
            "luck cannot be removed or judged for boards from files, since their mines were not "
            "dealt at random; the grades assume that they were"
        )
    if games := sum(bot.games_without_requests for bot in review.bots.values()):
        notes.append(
            f"format 1 hides the batches of {counted(games, 'game')}, so each move "
            "there is graded as if the bot had seen the one before"
        )
    return notes


def summary(review: Review) -> dict[str, object]:
    bots = [
        {
            "name": name,
            "games": (bot := review.bots[name]).games,
            "wins": bot.wins,
            "guesses": {grade: bot.guesses[grade] for grade in Grade},
            "losses": {grade: bot.losses[grade] for grade in Grade},
            **_adjusted("win_rate", bot.fortunes.win_rate()),
            "too_lucky": bot.suspicion.is_too_lucky,
        }
        for name in review.ranked()
    ]
    pairs = [
        {
            "a": a,
            "b": b,
            **_adjusted("difference", review.bots[a].fortunes.lead_over(review.bots[b].fortunes)),
        }
        for a, b in combinations(review.ranked(), 2)
    ]
    return {"bots": bots, "pairs": pairs, "notes": caveats(review)}


def csv_row(contest: Contest, finding: Finding) -> tuple[object, ...]:
    bot, game, guess, _ = finding
    odds = (guess.chance, guess.lowest_chance)
    file = as_cell(contest.boards[game].name if game in contest.boards else "")
    return (
        as_cell(bot),
        game,
        guess.move,
        *guess.cell,
        guess.grade,
        *odds,
        int(guess.is_fatal),
        file,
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


def _adjusted(what: str, estimate: Estimate | None) -> dict[str, object]:
    value, interval = estimate or (None, None)
    return {f"adjusted_{what}": value, "adjusted_ci95": interval}
