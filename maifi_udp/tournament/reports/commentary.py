"""What is said of a recorded game, by `replay` and in the report.

The report gives each a `deed`, which is its own words for the grade or the outcome.
"""

from collections.abc import Iterator
from itertools import zip_longest

from maifi_udp.text.wording import counted
from maifi_udp.tournament.model.records import GameRecord, Move, unpack_trail
from maifi_udp.tournament.reports.plain_words import DEEDS
from maifi_udp.tournament.reports.time_phrases import in_micros
from maifi_udp.tournament.summary.grading import Guess


def on_guess(guess: Guess, request_start: int, deed: str = "") -> str:
    """`request_start` is the first move of the request that held the guess."""
    line = f"{deed or guess.grade}: the cell had {guess.odds_in_words()}"
    if request_start < guess.move:
        line += f" (as seen before move {request_start}, where its batch began)"
    if guess.was_spared:
        line += "; it would have died here" if guess.is_fatal else "; it met a mine again"
        line += ", but the mine was moved and the game went on"
    return line


def on_ending(
    record: GameRecord, last_guess: Guess | None, request_start: int, deed: str = ""
) -> Iterator[str]:
    outcome = deed or record.outcome
    length = f"{counted(record.moves, 'move')} and {in_micros(record.think_us)}"
    if record.fatal_move:
        yield f"{outcome} at move {record.fatal_move}; played on, it took {length}"
    else:
        yield f"{outcome} after {length}"
    if record.odds:
        yield f"its odds are {record.odds:.3f}, the chance that its guesses had of all being safe"
    elif record.fatal_move:
        yield "it scores 0, since it did not clear the board"
    if record.note:
        yield record.note
    if record.requests is None and record.moves:
        yield "this game was stored without its requests, so a batch looks like single moves"
    if last_guess is not None and last_guess.is_fatal and not record.fatal_move:
        if request_start < record.moves:
            yield (
                f"moves {request_start} to {record.moves} came in one batch, "
                "so this is judged from the board before it"
            )
        yield f"the fatal cell had {last_guess.odds_in_words()}"


def on_playing_again(before: GameRecord, now: GameRecord, width: int) -> Iterator[str]:
    """How a game compares with the record of the same board."""

    def deed(move: Move | None) -> str:
        return f"{move.action} x={move.x} y={move.y}" if move else "no move"

    def ending(record: GameRecord) -> str:
        return f"{DEEDS[record.outcome]} after {counted(record.real_moves, 'move')}"

    pairs = zip_longest(*(unpack_trail(each.trail, width) for each in (before, now)))
    for number, (recorded, made) in enumerate(pairs, 1):
        if recorded != made:
            yield (
                f"the play first differs at move {number}: the record has {deed(recorded)}, "
                f"and this run has {deed(made)}"
            )
            break
    else:
        yield "it made the same moves as in the record"
    note = f" ({now.note})" if now.note else ""
    yield f"this time it {ending(now)}{note}; in the record it {ending(before)}"
