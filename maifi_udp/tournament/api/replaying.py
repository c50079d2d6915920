"""One recorded game, played again."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import structs

from maifi_udp.text.wording import counted, listed, printable
from maifi_udp.tournament.config.bots import Bot, words_of
from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.entries.kinds import protocol_options_of, sources_of
from maifi_udp.tournament.entries.secrets import Secrets
from maifi_udp.tournament.entries.source import surroundings_of
from maifi_udp.tournament.entries.staging import StagingArea
from maifi_udp.tournament.errors import CannotRunError, SettingError
from maifi_udp.tournament.messages import Message
from maifi_udp.tournament.model.entrants import BUILTIN
from maifi_udp.tournament.model.faults import Fault
from maifi_udp.tournament.model.output import lines_by_move
from maifi_udp.tournament.model.records import GameRecord
from maifi_udp.tournament.play.by_hand import play_by_hand
from maifi_udp.tournament.play.commands import not_ready
from maifi_udp.tournament.reports import commentary
from maifi_udp.tournament.reports.remarks import mixed_versions
from maifi_udp.tournament.reports.stages import describe_board
from maifi_udp.tournament.storage.botlog import BotLog
from maifi_udp.tournament.storage.reader import open_results
from maifi_udp.tournament.summary.grading import Grader
from maifi_udp.tournament.summary.replay import Replay

#: Makes text of a board's rows, and marks the cell that was just played, if any.
Draw = Callable[[Sequence[str], tuple[int, int] | None], str]

_RUNNER = "to run"


class RecordedGame:
    """Making it, and each of its methods, may raise a `TournamentError`."""

    def __init__(self, path: Path, bot: str, game: int) -> None:
        with open_results(path) as file:
            contest = file.load(with_sheets=False)
            entry = contest.bot(bot)
            blocks = contest.blocks_of(entry.name)
            record = file.record(entry, game) if any(game in each for each in blocks) else None
        if record is None:
            own = listed([f"{each[0]} to {each[-1]}" for each in blocks])
            problem = f"{entry.name!r} has not played game {game}; its games in {path} are {own}"
            raise SettingError(problem)
        self._deck = contest.deck
        self._entry = entry
        self._record = record
        self._log = BotLog(path, entry)

    def position_before(self, move: int) -> list[str]:
        """The position as a board file.

        Its mines are as dealt, unless some had been moved by then.
        """
        record = self._record
        layout = None
        for_real = move == 1 or move <= record.real_moves
        again = Replay(self._deck, self._entry.name, record, for_real=for_real)
        for made, _ in enumerate(chain([None], again.moves())):
            if made == move - 1 and (made == 0 or not again.board.finished):
                layout = again.board.view().layout
        if layout is None:
            problem = "this game has {}; give {position} one of them"
            raise SettingError(Message(problem, counted(record.moves, "move")))
        return again.board.minefield(layout)  # Only now, since the first click decides the mines.

    async def play_again(self, bot: Bot, say: Callable[[str], None]) -> None:
        """Deal its board to this bot, and say how the two games compare."""
        record, name = self._record, self._entry.name
        # A folder and a built-in bot say how they speak. A command speaks as the recorded bot did.
        is_a_folder = bot.config.path is not None
        if not (is_a_folder or words_of(bot.config.command or [])[0].startswith(BUILTIN)):
            bot = Bot(command=bot.config.command, **protocol_options_of(self._entry))
        config = Config(bots={_RUNNER: bot})
        settings = replace(self._deck.settings_of(record.game), sandbox=False, memory=None)
        outline = self._deck.rules(record.game).outline

        def tell(again: GameRecord) -> None:
            for line in commentary.on_playing_again(record, again, outline.width):
                say(printable(line))

        with TemporaryDirectory() as scratch:
            staging = StagingArea(Path(scratch, "builds"), config, Secrets(config, None))
            source = staging.open(*sources_of(config))
            site = staging.site_for(settings, surroundings_of([source], ()))
            if reason := source.why_unfit(site):
                raise CannotRunError(f"it cannot run: {reason}", bots=[name])
            program = await source.prepare(site, BotLog(Path(scratch, "run"), self._entry))
            if isinstance(program, Fault):
                raise not_ready(_RUNNER, program)
            assert program is not None
            # A bot may have boards of its own, which go by its name.
            await play_by_hand(self._deck, record.game, structs.replace(program, name=name), tell)

    def story(
        self, draw: Draw, legend: str, *, last: int | None, until: int | None
    ) -> Iterator[str]:
        """Pieces of text to print, with the `last` few boards up to the move `until`, or all."""
        record = self._record
        entry = self._entry
        deck = self._deck
        again = Replay(deck, entry.name, record)
        stage = deck.stage_of(record.game)
        if until is not None and until > record.moves:
            problem = "this game has {}; give {until} one of them"
            raise SettingError(Message(problem, counted(record.moves, "move")))
        board = describe_board(stage.settings)
        if stage.settings.from_files:
            view = again.board.view()
            board = f"{view.width}x{view.height} with {counted(view.mines, 'mine')}"
        yield printable(f"{entry.name}, {deck.title(record.game)}: {board}")
        yield legend
        stop = until or record.moves
        shown = range(1 if last is None else stop - last + 1, stop + 1)
        prints = self._log.prints(record.game)
        yield from _moves(again, shown, draw, lines_by_move(prints or []))
        if prints is None:
            yield "what it printed in this game was not kept, since it had printed so much before"
        yield from map(printable, mixed_versions([entry]))
        withdrawal = entry.withdrawals.get(stage.id)
        is_told = withdrawal and withdrawal.cause in (record.note or "")
        if withdrawal and record.game >= withdrawal.first_forfeit and not is_told:
            yield printable(f"it was withdrawn: {withdrawal.cause}")


def _moves(again: Replay, shown: range, draw: Draw, printed: dict[int, list[str]]) -> Iterator[str]:
    def output_after(move: int) -> list[str]:
        return [f"| {line}" for line in printed.get(move, ())]

    board = again.board
    record = again.record
    grader = Grader(again, from_move=min(shown.start, shown.stop - 1))
    if shown.start <= 1 and board.rules.open_cells is not None:
        yield f"\nit starts from this position\n{draw(again.start, None)}"
    is_to_the_end = shown.stop > record.moves
    moves = islice(grader.moves(), None if is_to_the_end else shown.stop - 1)
    guess = None
    for number, ((action, x, y), guess) in enumerate(moves, 1):
        if number in shown:
            yield ""
            yield from output_after(number - 1)
            yield f"move {number}: {action} x={x} y={y}"
            if guess is not None:
                yield commentary.on_guess(guess, grader.request_start)
            yield draw(board.outline.unframe(board.visible), (x, y))
    if is_to_the_end:
        yield ""
        yield from output_after(record.moves)
        yield from map(printable, commentary.on_ending(record, guess, grader.request_start))
