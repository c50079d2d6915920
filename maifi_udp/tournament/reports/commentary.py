"""What is said of a recorded game, by `replay` and in the report."""

from collections.abc import Iterator

from maifi_udp.text.wording import counted
from maifi_udp.tournament.analysis.grading import Guess
from maifi_udp.tournament.model.records import GameRecord
from maifi_udp.tournament.reports.time_phrases import in_micros


def on_guess(guess: Guess, request_start: int) -> str:
    """`request_start` is the first move of the request that held the guess."""
    line = f"{guess.grade}: the cell had {guess.odds_in_words()}"
    if request_start < guess.move:
        line += f" (as seen before move {request_start}, where its batch began)"
    return line


def on_ending(record: GameRecord, last_guess: Guess | None, request_start: int) -> Iterator[str]:
    moves = counted(record.moves, "move")
    yield f"{record.outcome} after {moves} and {in_micros(record.think_us)}"
    if record.note:
        yield record.note
    if record.requests is None and record.moves:
        yield "this game was stored in format 1, where a batch looks like single moves"
    if last_guess is not None and last_guess.is_fatal:
        if request_start < record.moves:
            yield (
                f"moves {request_start} to {record.moves} came in one batch, "
                "so this is judged from the board before it"
            )
        yield f"the fatal cell had {last_guess.odds_in_words()}"
