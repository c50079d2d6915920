"""A tournament as it stands: all that its results file holds, but for the moves of its games."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple, Self

import msgspec
from msgspec import Struct

from maifi_udp.protocol.diagnosis import suggest
from maifi_udp.text.names import KnownNames
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.messages import Message
from maifi_udp.tournament.model.deck import Deck, StoredBoard
from maifi_udp.tournament.model.entrants import RosterHeader, Student, Submission
from maifi_udp.tournament.model.judging import Judging, StopRule
from maifi_udp.tournament.model.records import KnownFiles, Network, Withdrawal
from maifi_udp.tournament.model.scoresheet import Scoresheet
from maifi_udp.tournament.model.settings import StageSettings
from maifi_udp.tournament.model.stages import DEFAULT_STAGE, PlannedStage
from maifi_udp.tournament.model.variants import Variant


class Entry(Struct, frozen=True, kw_only=True):
    """A bot's place in a contest."""

    id: int
    name: str
    #: It is empty for a remote entrant.
    command: list[str] = []
    fingerprint: dict[str, str] = {}
    files: KnownFiles = msgspec.field(default_factory=KnownFiles)
    #: The hash of those two, as they were when it entered.
    version: str = ""
    #: Files that changed between its games, when a release up to 1.5 played on without asking.
    changed_files: list[str] = []
    #: Files that changed between its games, which its user has said are no part of it.
    unchanged_despite: list[str] = []
    #: For a remote entrant: its invitation, the last game that it was shown, and its link.
    port: int | None = None
    secret: str | None = None
    dealt: int = 0
    network: Network | None = None
    #: The seed of its boards, if that is not the tournament's.
    series: str | None = None
    #: By the id of their stage.
    withdrawals: dict[int, Withdrawal] = {}
    #: By the id of a stage, its last game there, once the stop rule needs no more of it.
    stops: dict[int, int] = {}
    #: By the id of a stage, its last game when the rule started over. None up to that is dropped.
    protected: dict[int, int] = {}
    #: Its first fault in a game that was dropped for lying past its stop.
    late_fault: str | None = None
    variant: Variant | None = None
    submission: Submission | None = None

    @property
    def withdrawal(self) -> Withdrawal | None:
        """The earliest."""
        return min(self.withdrawals.values(), key=lambda each: each.first_forfeit, default=None)

    @property
    def students(self) -> list[Student]:
        return self.submission.students if self.submission else []

    @property
    def is_remote(self) -> bool:
        return not self.command

    @property
    def file_stem(self) -> str:
        # The id tells apart names that differ only in case, or in what is replaced.
        return f"{self.id}-{re.sub(r'[^A-Za-z0-9_-]', '_', self.name)}"


def version_of(fingerprint: dict[str, str], files: KnownFiles) -> str:
    """Where a bot lives counts only if there is nothing else to know it by."""
    parts = {part: value for part, value in fingerprint.items() if not part.startswith("file ")}
    if files.own:
        parts.pop("cwd", None)
    return sha256(json.dumps([parts, files.own], sort_keys=True).encode()).hexdigest()


class EarlierVersion(NamedTuple):
    """The trace of a bot whose games were dropped, so that nobody plays again and again unseen."""

    name: str
    version: str
    games: int
    wins: int


class Decision(NamedTuple):
    """A verdict of the stop rule on the bots with these ids."""

    a: int
    b: int
    verdict: str
    decided_at: int
    #: The id of its stage.
    stage: int = 0


class Run(NamedTuple):
    """One use of the file by a runner. Times are seconds since 1970."""

    release: str
    started_at: float
    #: Its last sign of life.
    seen_at: float
    #: It ended with every bot's every game in the file.
    finished: bool = False
    #: The hash of the records as it left them. None while it runs, and if it was killed.
    digest: str | None = None


class Schedule(NamedTuple):
    """What is to be played, and how it is judged."""

    stages: list[PlannedStage]
    #: The boards from files, by game.
    boards: dict[int, StoredBoard]
    judging: Judging


@dataclass
class Contest:
    """Only the ledger changes its bots and their sheets, which are keyed by name."""

    stages: list[PlannedStage]
    boards: dict[int, StoredBoard] = field(default_factory=dict)
    judging: Judging = field(default_factory=Judging)
    seed_was_drawn: bool = False
    #: A run has played every game, and has told the seed.
    seed_was_shown: bool = False
    #: It is a league's published final, or a public copy, so it never changes.
    is_published: bool = False
    #: It was given more games once it had been complete, and so after a verdict was seen.
    was_extended: bool = False
    #: By game, how often a round of a match was cut short, and so got a new board.
    redeals: dict[int, int] = field(default_factory=dict)
    roster: RosterHeader | None = None
    bots: dict[str, Entry] = field(default_factory=dict)
    sheets: dict[str, Scoresheet] = field(default_factory=dict)
    earlier_versions: list[EarlierVersion] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    runs: dict[int, Run] = field(default_factory=dict)

    @property
    def settings(self) -> StageSettings:
        """The first stage's settings. The seed, the sandbox and the limits are the same in all."""
        return self.stages[0].settings

    @cached_property
    def deck(self) -> Deck:
        """Whoever changes the stages, the boards or a bot's series must call `forget_the_deck`."""
        series = {name: entry.series for name, entry in self.bots.items() if entry.series}
        return Deck(self.stages, self.boards, series, self.redeals)

    def forget_the_deck(self) -> None:
        vars(self).pop("deck", None)

    @property
    def has_stages(self) -> bool:
        """Whether its user asked for any. Only storage and the outputs need to know."""
        return self.stages[0].name != DEFAULT_STAGE

    @property
    def stop_rule(self) -> StopRule | None:
        """The first stage's stop rule. The config gives every stage the same."""
        return self.stages[0].stop_rule

    @property
    def most_points(self) -> float:
        return round(sum(stage.most_points for stage in self.stages), 6)

    @property
    def has_marks(self) -> bool:
        return any(stage.marking for stage in self.stages)

    @property
    def most_marks(self) -> float:
        return round(sum(stage.marking.marks for stage in self.stages if stage.marking), 6)

    @property
    def is_scored_for_speed(self) -> bool:
        """Whether any of its stages is scored for speed."""
        return any(stage.settings.is_scored_for_speed for stage in self.stages)

    @property
    def is_scored_by_win_rate(self) -> bool:
        """In all of its stages, whether by counting wins or by estimating them."""
        return all(stage.settings.score_rule.is_a_win_rate for stage in self.stages)

    @property
    def is_scored_by_the_odds(self) -> bool:
        """Whether any of its stages is scored by the odds."""
        return any(stage.settings.scores_odds for stage in self.stages)

    @property
    def has_board_files(self) -> bool:
        return any(stage.settings.from_files for stage in self.stages)

    @property
    def draws_boards(self) -> bool:
        return not all(stage.settings.from_files for stage in self.stages)

    @property
    def has_a_secret_seed(self) -> bool:
        return self.seed_was_drawn and self.draws_boards

    @property
    def blocks(self) -> list[range]:
        """All its game numbers, in order."""
        blocks = (block for stage in self.stages for block in stage.blocks)
        return sorted(blocks, key=lambda block: block.start)

    @property
    def highest_number(self) -> int:
        """Under the stop rule this is the cap."""
        return max(stage.last for stage in self.stages)

    @property
    def highest_played(self) -> int:
        return max((sheet.highest_game for sheet in self.sheets.values()), default=0)

    @property
    def is_a_match(self) -> bool:
        return self.settings.in_rounds

    @property
    def rounds_played(self) -> int:
        """In a match. Each has a player, but a withdrawn bot has its forfeits ahead of time."""
        return max((sheet.last_played for sheet in self.sheets.values()), default=0)

    @property
    def last_run(self) -> Run | None:
        return next(reversed(self.runs.values()), None)

    @property
    def was_finished(self) -> bool:
        """Whether the last run left every game of every bot in the file."""
        return self.last_run is not None and self.last_run.finished

    @property
    def is_complete(self) -> bool:
        return not any(map(self.games_left, self.bots))

    @property
    def has_verdicts(self) -> bool:
        """A run of a fixed length has none before its last game."""
        return self.stop_rule is not None or self.is_complete

    @property
    def has_been_complete(self) -> bool:
        """Now or at any earlier time, so that its seed and its replays may have been handed out."""
        return self.seed_was_shown or (bool(self.bots) and self.is_complete)

    def last_game(self, name: str, stage: PlannedStage) -> int:
        return self.bots[name].stops.get(stage.id) or stage.last

    def blocks_of(self, name: str) -> list[range]:
        """The numbers of all the games that this bot is to play, in order."""
        lasts = [(stage, self.last_game(name, stage)) for stage in self.stages]
        blocks = (range(a, min(b, last) + 1) for stage, last in lasts for a, b in stage.ends)
        return sorted(filter(None, blocks), key=lambda block: block.start)

    def games_planned(self, name: str) -> int:
        return sum(stage.games_up_to(self.last_game(name, stage)) for stage in self.stages)

    def games_left(self, name: str) -> int:
        return self.games_planned(name) - self.sheets[name].games

    def first_forfeit(self, name: str, stage: PlannedStage) -> int | None:
        """By withdrawal from this stage. There is none if that came after the bot's last game."""
        if (withdrawal := self.bots[name].withdrawals.get(stage.id)) is None:
            return None
        later = (
            max(first, withdrawal.first_forfeit)
            for first, last in stage.ends
            if withdrawal.first_forfeit <= min(last, self.last_game(name, stage))
        )
        return next(later, None)

    def was_never_launched(self, name: str) -> bool:
        """Whether the bot has seen no board and has no score to keep, so that it may come back
        mended.
        """
        withdrawal = self.bots[name].withdrawal
        sheet = self.sheets[name]
        if self.is_a_match:
            return not self.bots[name].dealt
        is_provisional = withdrawal is not None and withdrawal.is_provisional
        return is_provisional and not (sheet.launches or sheet.played())

    def earlier_versions_of(self, name: str) -> list[EarlierVersion]:
        return [each for each in self.earlier_versions if each.name == name]

    def by_any_name(self) -> dict[str, str]:
        """Each bot's name, by itself and by the id of each of its students."""
        ids = {each.id: name for name, entry in self.bots.items() for each in entry.students}
        return ids | {name: name for name in self.bots}

    def bot(self, name: str) -> Entry:
        if name not in self.bots:
            names = self.by_any_name()
            name = names.get(KnownNames(names).meant_by(name), name)
        if name not in self.bots:
            raise SettingError(f"the results have no bot {name!r}; {suggest(name, self.bots)}")
        return self.bots[name]

    def in_stage(self, name: str | None) -> Self:
        """A copy with only the stage that a user named. With no name it is the whole contest."""
        stages = {stage.name: stage for stage in self.stages if stage.name}
        name = name and KnownNames(stages).meant_by(name)
        if name is not None and name not in stages:
            hint = suggest(name, stages) if stages else Message("they have none; leave out {stage}")
            problem = Message("the results have no stage {!r}; {}", name, hint)
            raise SettingError(problem, setting="stage")
        return self if name is None else self.only([stages[name]])

    def only(self, stages: list[PlannedStage], names: Iterable[str] | None = None) -> Self:
        """A copy that has the games of these stages alone, and by default every bot."""
        part = replace(self, stages=stages, runs=dict(self.runs))
        entries = [self.bots[name] for name in (self.bots if names is None else names)]
        ids = {stage.id for stage in stages}
        part.sheets = {each.name: self.sheets[each.name].only(part.blocks) for each in entries}
        part.bots = {
            entry.name: msgspec.structs.replace(
                entry,
                withdrawals={key: entry.withdrawals[key] for key in ids & {*entry.withdrawals}},
            )
            for entry in entries
        }
        return part
