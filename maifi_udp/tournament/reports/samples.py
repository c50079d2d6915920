"""Chooses the games that a report can replay, and packs each for its page."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, combinations, islice, zip_longest
from typing import NamedTuple

from msgspec import Struct

from maifi_udp.protocol.messages import ACTION_NUMBERS
from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.output import Prints, lines_by_move
from maifi_udp.tournament.model.records import GameRecord, Outcome
from maifi_udp.tournament.model.scoresheet import ONLY_A
from maifi_udp.tournament.reports import commentary
from maifi_udp.tournament.reports.plain_words import DEEDS
from maifi_udp.tournament.storage.botlog import BotLog
from maifi_udp.tournament.storage.reader import ResultsFile
from maifi_udp.tournament.summary.comparisons import Comparison
from maifi_udp.tournament.summary.grading import Cell, Grade, Grader
from maifi_udp.tournament.summary.losses import FORCED, Loss
from maifi_udp.tournament.summary.replay import Replay
from maifi_udp.tournament.summary.summary import Summary

OF_A_KIND = 3
#: Among more bots, only those that a verdict compares get boards that just one of them won.
_MOST_BOTS_ALL_CONTRASTED = 5
#: So many of the best bots have a few boards in common, so that any two can be put side by side.
_MOST_BOTS_ON_SHARED_BOARDS = 100
_GAMES_SEARCHED_FOR_SHARED_BOARDS = 200
_MOST_OUTPUT_OF_A_RUN = 8000
# On a larger board, grading a whole game takes seconds, so only its last move is graded.
_MOST_CELLS_GRADED_THROUGHOUT = 2500
# The lower, the more a game has to teach. Certain mistakes come first, and then two bots at once.
_LESSONS: dict[str, int] = {
    Grade.KNOWN_MINE: 0,
    Grade.NEEDLESS_GUESS: 0,
    Grade.RISKIER_GUESS: 2,
    Grade.SAFEST_GUESS: 3,
    Outcome.WON: 5,
}
_LESSON_OF_TWO_BOTS = 1
_LESSON_OF_ANY_OTHER_LOSS = 4


class Sample(NamedTuple):
    game: int
    #: One bot, or the one that won the game and one that lost it.
    bots: tuple[str, ...]
    #: For one bot, unless it won.
    loss: Loss | None = None


class _Odds(Struct, array_like=True):
    """Percentages of a mine: for most closed cells, and as x, y and its own for each other."""

    usual: int
    others: list[tuple[int, int, int]]


class _Guess(Struct):
    move: int
    text: str
    #: An index into the run's odds, which the guesses of a batch share.
    odds: int | None


class _Run(Struct):
    bot: str
    #: Runs with the same one were dealt the same board.
    board: str
    outcome: Outcome
    in_words: str
    #: The move that lost it at a mine. It is the last one, unless the game went on for its odds.
    fatal: int | None
    #: A mine was moved away from one of its guesses, so that the game could go on.
    was_spared: bool
    ending: list[str]
    start: list[str] | None
    solution: list[str]
    moves: list[tuple[int, int, int]]
    guesses: list[_Guess]
    odds: list[_Odds]
    #: By the number of moves made, the lines that it then printed.
    printed: dict[int, list[str]]


def choose(
    summary: Summary,
    pairs: Sequence[Comparison],
    losses: Mapping[str, Mapping[Loss, Sequence[int]]],
) -> Iterator[Sample]:
    """Choose one stage's replays. One of each kind comes first, so that a cut loses the least."""
    contest = summary.contest
    by_bot = [list(_own_kinds(contest, name, own)) for name, own in losses.items()]
    few = len(losses) <= _MOST_BOTS_ALL_CONTRASTED
    rivals = combinations(losses, 2) if few else ((pair.a, pair.b) for pair in pairs)
    contrasts = [
        list(islice(_won_alone(contest, *bots), OF_A_KIND))
        for a, b in rivals
        if contest.deck.deals_alike(a, b, contest.blocks[0].start)
        for bots in ((a, b), (b, a))
    ]
    kinds = filter(None, chain.from_iterable(zip_longest(*by_bot, contrasts)))
    in_turn = filter(None, chain.from_iterable(zip_longest(*kinds)))
    shared = _on_shared_boards(contest, losses)
    seen = set()
    for sample in chain(next(shared, ()), in_turn, chain.from_iterable(shared)):
        if sample not in seen and not _is_yet_to_be_shown(summary, sample):
            seen.add(sample)
            yield sample


def pack(
    file: ResultsFile, contest: Contest, sample: Sample, *, shows_output: bool
) -> dict[str, object] | None:
    """None if a running tournament has yet to store one of its games."""
    runs = []
    for name in sample.bots:
        if (record := file.record(contest.bots[name], sample.game)) is None:
            return None
        log = BotLog(file.path, contest.bots[name]) if file.path and shows_output else None
        runs.append(_run(contest, name, record, (log and log.prints(record.game)) or []))
    kind = sample.loss.kind if sample.loss else Outcome.WON
    cause = DEEDS[kind]
    lesson = _LESSONS.get(kind, _LESSON_OF_ANY_OTHER_LOSS)
    if len(runs) == 2:
        cause = f"lost a board that {sample.bots[0]} won"
        lesson = _LESSON_OF_TWO_BOTS
    return {
        "game": sample.game,
        "runs": runs,
        "key": key_of(contest, sample),
        "title": contest.deck.title(sample.game),
        "stage": contest.deck.stage_of(sample.game).name or None,
        "bot": sample.bots[-1],
        "cause": cause,
        "lesson": lesson,
    }


def key_of(contest: Contest, sample: Sample) -> str:
    return "-".join(map(str, [sample.game, *(contest.bots[name].id for name in sample.bots)]))


def _own_kinds(
    contest: Contest, name: str, losses: Mapping[Loss, Sequence[int]]
) -> Iterator[list[Sample]]:
    for loss, games in losses.items():
        if loss.grade or loss.outcome not in (Outcome.MINE, Outcome.FORFEIT):
            yield [Sample(game, (name,), loss) for game in games[:OF_A_KIND]]
    wins = contest.sheets[name].games_ending(Outcome.WON)
    yield [Sample(game, (name,)) for game in islice(wins, 1)]


def _on_shared_boards(
    contest: Contest, losses: Mapping[str, Mapping[Loss, Sequence[int]]]
) -> Iterator[list[Sample]]:
    """Each bot's game on a few boards: those that most have played, and that split them most."""
    names = list(islice(losses, _MOST_BOTS_ON_SHARED_BOARDS))
    (stage,) = contest.stages
    if len(names) < 2 or (contest.settings.independent_boards and contest.draws_boards):
        return

    def players(game: int) -> list[str]:
        absent = (None, Outcome.FORFEIT)
        return [name for name in names if contest.sheets[name].outcome(game) not in absent]

    def worth(game: int) -> tuple[int, int]:
        outcomes = [contest.sheets[name].outcome(game) for name in players(game)]
        wins = outcomes.count(Outcome.WON)
        return len(outcomes), wins * (len(outcomes) - wins)

    def loss_in(game: int, name: str) -> Loss | None:
        return next((loss for loss, games in losses[name].items() if game in games), None)

    games = islice(stage.numbers(), _GAMES_SEARCHED_FOR_SHARED_BOARDS)
    for game in sorted(games, key=worth, reverse=True)[:OF_A_KIND]:
        yield [Sample(game, (name,), loss_in(game, name)) for name in players(game)]


def _won_alone(contest: Contest, winner: str, loser: str) -> Iterator[Sample]:
    games = contest.sheets[winner].against(contest.sheets[loser])
    game = 0
    withdrawal = contest.bots[loser].withdrawal
    last = withdrawal.first_forfeit - 1 if withdrawal else len(games)
    while game := games.find(ONLY_A, game, last) + 1:
        if contest.sheets[loser].outcome(game) is not Outcome.FORFEIT:
            yield Sample(game, (winner, loser))


def _is_yet_to_be_shown(summary: Summary, sample: Sample) -> bool:
    """A replay gives the mines away, and the page may reach a remote entrant."""
    contest = summary.contest
    return any(
        contest.sheets[name].outcome(sample.game) is None
        and contest.deck.deals_alike(name, sample.bots[0], sample.game)
        for name in summary.awaited
    )


def _run(contest: Contest, name: str, record: GameRecord, prints: Prints) -> _Run:
    replay = Replay(contest.deck, name, record)
    outline = replay.board.outline
    is_large = outline.width * outline.height > _MOST_CELLS_GRADED_THROUGHOUT
    grader = Grader(replay, from_move=record.moves if is_large else 1)
    guess = None
    moves = []
    guesses = []
    odds = {}
    for (action, x, y), guess in grader.moves():
        moves.append((ACTION_NUMBERS[action], x, y))
        if guess is not None:
            request = grader.request_start
            chances = grader.seen_chances
            if chances and request not in odds:
                odds[request] = _odds(chances)
            deed = DEEDS[FORCED if guess.is_forced else guess.grade]
            text = commentary.on_guess(guess, request, deed)
            guesses.append(_Guess(guess.move, text, len(odds) - 1 if chances else None))
    alike = (n for n in contest.bots if contest.deck.deals_alike(n, name, record.game))
    return _Run(
        name,
        f"{record.game} {contest.bots[next(alike, name)].id}",
        record.outcome,
        DEEDS[record.outcome],
        record.real_moves if record.outcome is Outcome.MINE else None,
        bool(record.fatal_move),
        list(commentary.on_ending(record, guess, grader.request_start, DEEDS[record.outcome])),
        None if contest.deck.settings_of(record.game).deals_evenly else replay.start,
        replay.board.solution(),
        moves,
        guesses,
        list(odds.values()),
        _shortened(lines_by_move(prints)),
    )


def _shortened(printed: dict[int, list[str]]) -> dict[int, list[str]]:
    """So that a talkative bot does not crowd the other replays out of the page."""
    room = _MOST_OUTPUT_OF_A_RUN // max(1, len(printed))
    texts = {move: "\n".join(lines) for move, lines in printed.items()}
    return {
        move: (text if len(text) <= room else text[:room] + "…").split("\n")
        for move, text in texts.items()
    }


def _odds(chances: Mapping[Cell, float]) -> _Odds:
    # 0 and 100 are kept for certainties.
    percents = {
        cell: int(100 * chance) if chance in (0, 1) else min(max(round(100 * chance), 1), 99)
        for cell, chance in chances.items()
    }
    ((usual, _),) = Counter(percents.values()).most_common(1)
    return _Odds(usual, [(*cell, own) for cell, own in percents.items() if own != usual])
