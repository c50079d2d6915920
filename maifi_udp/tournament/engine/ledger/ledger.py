"""The ledger is handed records, and says what is owed, who is withdrawn and what is decided.

It has no file, process or clock. Every change to a contest during a run is made here, and those
to games and launches gather in `changes` until storage takes them.

Whatever the order of the records, and wherever a run is resumed, the contest ends as it would
have if every game had been played in turn.
"""

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import product

from msgspec.structs import replace

from maifi_udp.tournament.engine.ledger.stopping import Stopper, cut_short, stoppers
from maifi_udp.tournament.engine.ledger.withdrawal import judge_faults
from maifi_udp.tournament.errors import MachineError
from maifi_udp.tournament.messages import Message
from maifi_udp.tournament.model.changes import Change, Dropped, Forfeited, Launched, Played
from maifi_udp.tournament.model.contest import Contest, EarlierVersion, Entry, Schedule, version_of
from maifi_udp.tournament.model.faults import Fault
from maifi_udp.tournament.model.records import GameRecord, LaunchRecord, Outcome, Withdrawal
from maifi_udp.tournament.model.scoresheet import Scoresheet
from maifi_udp.tournament.model.stages import PlannedStage, stage_of

_MOST_CHANGED_FILES = 20


class Ledger:
    def __init__(self, contest: Contest) -> None:
        self.contest = contest
        self.changes: list[Change] = []
        #: The bots that can play in this run.
        self.present: set[str] = set()
        # Until each ends a game: those that are being tried again, and those that used to start.
        self._on_trial: set[str] = set()
        self._proven: set[str] = set()

    @cached_property
    def stoppers(self) -> dict[int, Stopper]:
        return stoppers(self.contest)

    def reschedule(self, schedule: Schedule) -> None:
        contest = self.contest
        if sum(each.games for each in schedule.stages) > sum(each.games for each in contest.stages):
            contest.was_extended |= contest.has_been_complete
        contest.boards = contest.boards | schedule.boards
        contest.forget_the_deck()
        if (schedule.stages, schedule.judging) != (contest.stages, contest.judging):
            contest.stages = schedule.stages
            contest.judging = schedule.judging
            self._restart_the_stop_rule()
            for name, stage in product(contest.bots, contest.stages):
                self._forfeit(stage, name)

    def enter(self, name: str, **fields: object) -> None:
        """Add a bot, with these fields of an `Entry`. One of this name loses its games."""
        bots = self.contest.bots
        if name in bots:
            self._forget(name, leaves_a_trace=not self.contest.was_never_launched(name))
        number = (
            bots[name].id if name in bots else 1 + max((e.id for e in bots.values()), default=0)
        )
        entry = replace(Entry(id=number, name=name), **fields)
        bots[name] = replace(entry, version=version_of(entry.fingerprint, entry.files))
        self.contest.sheets[name] = Scoresheet()
        self.contest.forget_the_deck()
        self._restart_the_stop_rule()

    def remove(self, name: str, *, leaves_a_trace: bool = True) -> None:
        self._forget(name, leaves_a_trace=leaves_a_trace)
        del self.contest.bots[name], self.contest.sheets[name]
        self._restart_the_stop_rule()

    def reinstate(self, name: str) -> bool:
        """Take back the forfeits of a bot that could not start, and say whether it had any."""
        entry = self.contest.bots[name]
        sheet = self.contest.sheets[name]
        firm = {key: each for key, each in entry.withdrawals.items() if not each.is_provisional}
        if firm == entry.withdrawals:
            return False
        self.amend(name, withdrawals=firm)
        for stage in self.contest.stages:
            if stage.id not in firm:
                for block in stage.blocks:
                    self._drop_forfeits(name, block)
        self._restart_the_stop_rule()
        for game in sorted(sheet.faults):  # Their withdrawal may have been hidden by that one.
            self._judge_faults(name, game)
        self._on_trial.add(name)
        return True

    def vouch_for(self, name: str) -> None:
        """If it has played and now cannot start, blame the machine: `withdraw` will raise."""
        if self.contest.sheets[name].played() and name not in self._on_trial:
            self._proven.add(name)

    def amend(self, name: str, **fields: object) -> None:
        self.contest.bots[name] = replace(self.contest.bots[name], **fields)

    def declare_unchanged(self, name: str, despite: Sequence[str]) -> None:
        """Record the user's word that these changed files are no part of the bot."""
        files = sorted({*self.contest.bots[name].unchanged_despite, *despite})
        self.amend(name, unchanged_despite=files[:_MOST_CHANGED_FILES])

    def deal_again(self, game: int) -> None:
        """Give a new board to a round that has been seen, and has no games."""
        self.contest.redeals[game] = self.contest.redeals.get(game, 0) + 1

    def take_back(self, name: str, first: int) -> None:
        """Forget all that the bot did in this game's stage, from this game on."""
        entry = self.contest.bots[name]
        sheet = self.contest.sheets[name]
        stage = stage_of(self.contest.stages, first)
        rest = stage.part(stage.games_up_to(first - 1), stage.games)
        withdrawals = dict(entry.withdrawals)
        if stage.id in withdrawals and withdrawals[stage.id].first_forfeit >= first:
            del withdrawals[stage.id]
        self.amend(name, withdrawals=withdrawals)
        for block in rest.blocks:
            self._drop(name, block)
        sheet.launches = [each for each in sheet.launches if not rest.block_of(each.first_game)]
        self.changes.append(Launched(entry.id, sheet.launches[:], replaces=True))
        self._restart_the_stop_rule()
        self._forfeit(stage, name)

    def counted(self, name: str, games: range) -> range:
        """The games among these of one stage that are neither forfeit nor past the bot's stop."""
        last = self._last_counted(name, stage_of(self.contest.stages, games.start))
        return games[: max(0, last + 1 - games.start)]

    def missing(self, name: str, games: range) -> list[int]:
        """The games among those `counted` that the bot has yet to play."""
        gaps = self.contest.sheets[name].stretches(self.counted(name, games), None)
        return [game for gap in gaps for game in gap]

    def last_needed(self, name: str, stage: PlannedStage) -> int:
        rule = self.stoppers.get(stage.id)
        return rule.last_needed(name, self.present) if rule else stage.last

    def owed(self, name: str, start: int = 1) -> range | None:
        """From the first game that this run needs of the bot, to the last in the same block."""
        owed = (self._owed_in(stage, name, start) for stage in self.contest.stages)
        return min(filter(None, owed), key=lambda games: games.start, default=None)

    def add(self, name: str, record: GameRecord) -> None:
        """A game that the bot has already, or was not to play, is passed over."""
        entry = self.contest.bots[name]
        sheet = self.contest.sheets[name]
        game = record.game
        may_be_unwanted = entry.withdrawals or entry.stops
        if sheet.outcome(game) or (
            may_be_unwanted and not self.counted(name, range(game, game + 1))
        ):
            return
        record = record.as_it_really_ended()
        fault = Fault(record.fault, record.note or "", game) if record.fault else None
        settings = stage_of(self.contest.stages, game).settings
        sheet.add([(game, record.outcome, record.think_us, fault)], settings.game_time)
        if rule := settings.grader():
            sheet.grade([game], [rule(record.outcome, record.think_us, record.odds)])
        self.changes.append(Played(entry.id, record))
        self._on_trial.discard(name)
        self._proven.discard(name)
        if game in sheet.faults:
            self._judge_faults(name, game)

    def add_launch(self, name: str, launch: LaunchRecord) -> None:
        entry = self.contest.bots[name]
        last = entry.stops.get(stage_of(self.contest.stages, launch.first_game).id)
        # Failing again adds nothing, and must not change a digest that has been published.
        is_news = launch.games or name not in self._on_trial
        if is_news and (last is None or launch.first_game <= last):
            launch = launch if last is None else cut_short(launch, last)
            self.contest.sheets[name].launches.append(launch)
            self.changes.append(Launched(entry.id, [launch]))

    def withdraw(self, name: str, stage: PlannedStage, withdrawal: Withdrawal) -> None:
        """Forfeit the bot's later games.

        Unless the withdrawal is provisional, even played ones go.
        """
        entry = self.contest.bots[name]
        first = withdrawal.first_forfeit
        earlier = entry.withdrawals.get(stage.id)
        if (earlier and earlier.first_forfeit <= first) or self._is_past_the_stop(
            name, stage, first
        ):
            return
        if withdrawal.is_provisional and name in self._proven:
            raise MachineError(
                Message(
                    "bot {!r} has played, but cannot start now ({}); mend that, "
                    "or add {keep_going} to forfeit its other games",
                    name,
                    withdrawal.cause,
                )
            )
        last = self._last_forfeit(name, stage)
        drop = self._drop_forfeits if withdrawal.is_provisional else self._drop
        self.amend(name, withdrawals=entry.withdrawals | {stage.id: withdrawal})
        for block in stage.blocks:
            drop(name, range(max(block.start, first), block.stop))
        self._forfeit(stage, name, last)

    def withdraw_from_all(self, name: str, fault: Fault, *, is_provisional: bool = True) -> None:
        """Forfeit what the bot has yet to play, if anything."""
        sheet = self.contest.sheets[name]
        for stage in self.contest.stages:
            counted = (self.counted(name, block) for block in stage.blocks)
            missing = (first for games in counted if (first := sheet.first_missing(games)) in games)
            if game := next(missing, None):
                self.withdraw(name, stage, Withdrawal(game, fault, is_provisional))

    def decide(self) -> None:
        """Apply the stop rule to the games so far."""
        for rule in self.stoppers.values():
            if rule.look(partial(self._forfeit, rule.stage)):
                rules = self.stoppers.values()
                self.contest.decisions = [each for rule in rules for each in rule.decisions()]
                for name, entry in self.contest.bots.items():
                    if rule.stage.id not in entry.stops and (last := rule.stop_for(name)):
                        self._stop(name, rule.stage, last)

    def _last_counted(self, name: str, stage: PlannedStage) -> int:
        last = self.contest.last_game(name, stage)
        withdrawal = self.contest.bots[name].withdrawals.get(stage.id)
        return min(last, withdrawal.first_forfeit - 1) if withdrawal else last

    def _owed_in(self, stage: PlannedStage, name: str, start: int) -> range | None:
        last = min(self.last_needed(name, stage), self._last_counted(name, stage))
        for block in stage.blocks:
            games = range(max(start, block.start), min(block.stop, last + 1))
            if games and (first := self.contest.sheets[name].first_missing(games)) in games:
                return range(first, games.stop)
        return None

    def _stop(self, name: str, stage: PlannedStage, last: int) -> None:
        """Make this the bot's last game there. How far past it a shard got changes no figure."""
        entry = self.contest.bots[name]
        sheet = self.contest.sheets[name]
        fault = None
        self.amend(name, stops=entry.stops | {stage.id: last})
        withdrawal = entry.withdrawals.get(stage.id)
        if withdrawal and self._is_past_the_stop(name, stage, withdrawal.first_forfeit):
            fault = withdrawal.cause
            self.amend(
                name, withdrawals={k: w for k, w in entry.withdrawals.items() if k != stage.id}
            )
        beyond = stage.part(stage.games_up_to(last), stage.games)
        if game := min(filter(beyond.block_of, sheet.faults), default=None):
            fault = f"{sheet.outcome(game)} in game {game}: {sheet.faults[game].note}"
        # The game is dropped, but the bot must not pass for one that has no faults.
        self.amend(name, late_fault=entry.late_fault or fault)
        for block in beyond.blocks:
            self._drop(name, block)
        sheet.launches = [
            cut_short(each, last) if stage.block_of(each.first_game) else each
            for each in sheet.launches
            if not beyond.block_of(each.first_game)
        ]
        self.changes.append(Launched(entry.id, sheet.launches[:], replaces=True))
        self._forfeit(stage, name)

    def _restart_the_stop_rule(self) -> None:
        """Start the stop rule over. It may now decide earlier, but must not drop any games."""
        vars(self).pop("stoppers", None)
        contest = self.contest
        contest.decisions = []
        if not contest.stop_rule:
            return
        for name, sheet in contest.sheets.items():
            highest = {stage.id: sheet.highest_among(stage.blocks) for stage in contest.stages}
            self.amend(name, stops={}, protected={key: n for key, n in highest.items() if n})

    def _judge_faults(self, name: str, game: int) -> None:
        stage = stage_of(self.contest.stages, game)
        faults = self.contest.sheets[name].faults
        if withdrawal := judge_faults(faults, game, stage.block_of(game) or range(0)):
            self.withdraw(name, stage, withdrawal)

    def _forfeit(self, stage: PlannedStage, name: str, last: int | None = None) -> None:
        """Fill in the forfeits of the bot's withdrawal from this stage, up to this game."""
        entry = self.contest.bots[name]
        sheet = self.contest.sheets[name]
        if (withdrawal := entry.withdrawals.get(stage.id)) is None:
            return
        stop = 1 + (self._last_forfeit(name, stage) if last is None else last)
        for block in stage.blocks:
            due = range(max(block.start, withdrawal.first_forfeit), min(block.stop, stop))
            for games in sheet.stretches(range(sheet.first_missing(due), due.stop), None):
                forfeits = ((game, Outcome.FORFEIT, 0, None) for game in games)
                sheet.add(forfeits, stage.settings.game_time)
                self.changes.append(Forfeited(entry.id, games, f"withdrawn: {withdrawal.cause}"))

    def _last_forfeit(self, name: str, stage: PlannedStage) -> int:
        """The stop rule asks for forfeits as it needs them, since its cap is seldom reached."""
        if stage.stop_rule and stage.id not in self.contest.bots[name].stops:
            return self.contest.sheets[name].highest_among(stage.blocks)
        return self.contest.last_game(name, stage)

    def _is_past_the_stop(self, name: str, stage: PlannedStage, first_forfeit: int) -> bool:
        """Whether a withdrawal rests on anything that happened after the bot's last game."""
        last = self.contest.bots[name].stops.get(stage.id)
        faults = self.contest.sheets[name].faults
        return last is not None and first_forfeit > last + (last in faults)

    def _drop(self, name: str, games: range) -> None:
        self.contest.sheets[name].drop(games)
        self.changes.append(Dropped(self.contest.bots[name].id, games))

    def _drop_forfeits(self, name: str, games: range) -> None:
        for stretch in self.contest.sheets[name].stretches(games, Outcome.FORFEIT):
            self._drop(name, stretch)

    def _forget(self, name: str, *, leaves_a_trace: bool = True) -> None:
        version = self.contest.bots[name].version
        sheet = self.contest.sheets[name]
        if leaves_a_trace:
            trace = EarlierVersion(name, version, sheet.games, sheet.wins)
            self.contest.earlier_versions.append(trace)
        self._on_trial.discard(name)
        self._proven.discard(name)
        self._drop(name, range(1, self.contest.highest_number + 1))
        self.changes.append(Launched(self.contest.bots[name].id, [], replaces=True))
