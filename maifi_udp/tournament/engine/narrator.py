"""Puts what happens in a run into words, and hands them to the caller as events."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from itertools import islice
from time import perf_counter

from maifi_udp.system import usable_cores
from maifi_udp.system.shell import as_a_command, relative
from maifi_udp.text.wording import counted, listed, printable
from maifi_udp.tournament import events
from maifi_udp.tournament.engine.admission import Admission
from maifi_udp.tournament.ledger.ledger import Ledger
from maifi_udp.tournament.ledger.stopping import UntilBest, UntilDecided
from maifi_udp.tournament.model.records import FAULTS, Outcome
from maifi_udp.tournament.play.commands import likely_mistake
from maifi_udp.tournament.play.remote import RemoteSeat
from maifi_udp.tournament.reports import phrases
from maifi_udp.tournament.reports.groups import MOST_BOTS_UNGROUPED
from maifi_udp.tournament.scoring.standings import Standings
from maifi_udp.tournament.storage.botlog import BotLog
from maifi_udp.tournament.versions.bot_files import locate
from maifi_udp.tournament.versions.identity import Drift

_INTERVALS_SHOWN = 6


class Narrator:
    def __init__(
        self, admitted: Admission, ledger: Ledger, on_event: Callable[[events.Event], None]
    ) -> None:
        self._admitted, plan = admitted, admitted.plan
        self._plan, self._contest, self._ledger, self._tell = plan, plan.contest, ledger, on_event
        self._names = [entrant.name for entrant in plan.entrants]
        self._where = [f"results: {plan.spec.db}"] if plan.spec.db else []
        self._withdrawals_told: set[tuple[str, str]] = set()
        #: The time and the games played at the first word of progress.
        self._pace_from: tuple[float, int] | None = None

    def note(self, *lines: str) -> None:
        for line in lines:
            self._tell(events.Notice(printable(line)))

    def introduce(
        self, seats: Sequence[RemoteSeat], *, was_edited: bool, has_workers: bool
    ) -> None:
        contest, left = self._contest, self._games_left()
        kept = sum(
            sheet.games
            for name, sheet in contest.sheets.items()
            if name not in self._admitted.unfit
        )
        lines = [*contest.describe_games(), *self._where]
        if contest.has_a_secret_seed:
            lines.append(f"seed SHA-256: {contest.terms.seed_hash}")
        if kept:
            at_most = "at most " if contest.judging.stops_early and left else ""
            lines.append(f"kept {counted(kept, 'game')} from the file; {at_most}{left} to play")
        self._tell(events.Started(_text(lines), kept, left))
        if was_edited:
            self.note("warning: this file's records were edited after its last run")
        self.note(
            *self._about_known_boards(left),
            *self._about_bots(),
            *self._about_files(self._admitted.drifts),
        )
        for seat in seats:
            invitation = seat.name, seat.address, seat.secret
            self._tell(events.Invited(" ".join(invitation), *invitation))
        if not has_workers:
            self.note("the cluster has no worker yet; waiting for one")
        for name, entry in contest.bots.items():
            self._withdrawals_told |= {(name, each.cause) for each in entry.withdrawals.values()}

    def tell_withdrawals(self, logs: Mapping[str, BotLog]) -> None:
        """Each new one comes with the end of the bot's log."""
        for name, entry in self._contest.bots.items():
            for stage in self._contest.stages if entry.withdrawals else ():
                withdrawal = entry.withdrawals.get(stage.id)
                if withdrawal and (name, cause := withdrawal.cause) not in self._withdrawals_told:
                    self._withdrawals_told.add((name, cause))
                    is_local = [each.cause for each in entry.withdrawals.values()].count(cause) == 1
                    where = f" from the stage {stage.name!r}" if stage.name and is_local else ""
                    has_games_left = self._contest.first_forfeit(name, stage)
                    lines = [
                        f"{name} is withdrawn{where}: {cause}"
                        if has_games_left
                        else f"{name} ended with {cause}"
                    ]
                    if entry.submission:  # The summary gives each cause once.
                        has_a_log = self._where and name in logs and logs[name].tail()
                        log = f"; see {relative(logs[name].path)}" if has_a_log else ""
                        lines = [f"{name} is withdrawn{where}{log}"]
                    elif name in logs and (tail := logs[name].tail().splitlines()):
                        log = f" ({relative(logs[name].path)})" if self._where else ""
                        lines += [f"  its output ends{log}:", *(f"  | {line}" for line in tail)]
                    self._tell(events.Withdrawn(_text(lines), name, cause))

    def tell_progress(self) -> None:
        names, rules = set(self._names), list(self._ledger.stop_rules.values())
        race = rules[0].race if rules and isinstance(rules[0], UntilBest) else None
        scores = tuple(
            events.Score(bot.name, bot.sheet.games, bot.sheet.wins, bot.points, bot.score)
            for bot in Standings(self._contest, race=race).bots
            if bot.name in names
        )
        played, left = sum(score.games for score in scores), self._games_left()
        since, played_before = self._pace_from = self._pace_from or (perf_counter(), played)
        lines = [f"{played} of {counted(played + left, 'game')} played"]
        if race:
            lines = [phrases.progress_of_a_race(played, race)]
        elif rules:
            lines = list(self._about_duels(played))
        elif played > played_before:
            seconds = round((perf_counter() - since) * left / (played - played_before))
            lines[0] += f", about {timedelta(seconds=seconds)} left"
        self._tell(events.Progress(_text(lines), played, None if rules else played + left, scores))

    def break_off(self, drifts: Mapping[str, Drift]) -> None:
        """`drifts` are the changes to the bots' files during the run."""
        self.note(*self._afterthoughts(drifts))

    def conclude(self, standings: Standings, drifts: Mapping[str, Drift]) -> None:
        contest, lines = self._contest, []
        for name, sheet in (
            ()
            if contest.draws_boards or contest.has_stages or len(contest.bots) > MOST_BOTS_UNGROUPED
            else contest.sheets.items()
        ):
            if lost := list(sheet.games_ending(Outcome.MINE, Outcome.RESIGNED, *FAULTS)):
                lines.append(f"{name} lost {listed(list(map(contest.deck.title, lost)))}")
        lines += self._afterthoughts(drifts)
        lines += dict.fromkeys(self._ways_to_a_verdict(standings) if contest.is_complete else ())
        lines.append("")
        if not contest.is_complete:
            absent = [
                name
                for name in contest.bots
                if contest.games_left(name) and name not in self._names
            ]
            flag = "values to --vary" if any(contest.bots[n].variant for n in absent) else "--bot"
            lines.append(
                "a bot plays only if the command names it; "
                f"to finish, add {flag} for {listed(absent)}"
            )
        elif contest.draws_boards:
            lines.append(f"seed: {contest.terms.seed}")
        digest = (contest.last_run and contest.last_run.digest) or ""
        self._tell(
            events.Finished(
                _text([*lines, f"digest of all records: {digest}", *self._where]), digest
            )
        )

    def _about_duels(self, played: int) -> Iterator[str]:
        duels = [
            (f"{rule.stage.name}: " if rule.stage.name else "", pair, duel)
            for rule in self._ledger.stop_rules.values()
            if isinstance(rule, UntilDecided)
            for pair, duel in rule.duels.items()
        ]
        yield phrases.progress_until_decided(played, len(self._contest.decisions), len(duels))
        undecided = (each for each in duels if not each[2].is_decided)
        for where, (a, b), duel in islice(undecided, _INTERVALS_SHOWN):
            low, high, _ = phrases.points(duel.interval, self._contest.judging.margin)
            yield f"  {where}{a} less {b}: {low} to {high} points as of game {duel.games}"

    def _ways_to_a_verdict(self, standings: Standings) -> Iterator[str]:
        """A contest for points is played as its organiser set it."""
        if self._contest.ranks_by_points or len(self._contest.bots) > MOST_BOTS_UNGROUPED:
            return
        for part in standings.by_stage:
            close = [p for p in part.main_pairs() if not p.separated and part.can_go_on(p)]
            if any(pair.decided_at is None for pair in close):
                yield (
                    "the cap was reached first; to play on, run again with a higher --games"
                    if part.judging.until_decided
                    else "to play on until there is a verdict, "
                    "give --until-decided in place of --games"
                )
            if close and not (part.contest.terms.is_graded or self._plan.spec.submissions):
                yield "to tell close bots apart in far fewer games, start again with --score odds"

    def _games_left(self) -> int:
        return sum(map(self._contest.games_left, self._names))

    def _about_known_boards(self, games_left: int) -> Iterator[str]:
        """Submissions need no warning, since a changed one gets fresh boards."""
        contest, admitted = self._contest, self._admitted
        if self._plan.spec.same_boards or not (contest.seed_was_shown and games_left):
            return
        names = [name for name in self._names if name not in admitted.submissions]
        joining = [name for name in names if name in admitted.joining]
        late = [name for name in joining if not contest.bots[name].series]
        # A bot that is only being tried again has not changed, so it knows nothing new.
        exposed = [
            name
            for name in names
            if contest.games_left(name)
            and not contest.bots[name].series
            and (name in joining or contest.sheets[name].played())
        ]
        if contest.has_a_secret_seed and exposed:
            cure = " ".join(["--fresh-boards", *map(_redo, late)])
            yield (
                "warning: this file was finished and its seed printed, so the new games' boards "
                "are no secret" + (f"; for boards that nobody has seen, add {cure}" if late else "")
            )
        if self._plan.spec.fresh_boards and admitted.joining and contest.boards:
            yield "warning: boards from files cannot be fresh, so they are played as they are"

    def _about_bots(self) -> Iterator[str]:
        admitted, spec = self._admitted, self._plan.spec
        yield from self._plan.inbox.notices
        if withheld := [printable(str(path)) for path in self._plan.secrets.withheld()]:
            yield f"note: not provided to the entries, since they are secret: {listed(withheld)}"
        if spec.jobs and spec.jobs > (cores := usable_cores()) and spec.cluster is None:
            yield (
                f"warning: --jobs {spec.jobs} is more than the usable cores ({cores}). It plays no "
                "faster, and a bot that limits its own search by wall time plays worse"
            )
        for name in sorted(self._contest.bots.keys() - self._names) if spec.submissions else ():
            cure = as_a_command(["--remove", name])
            yield f"warning: {name} is still ranked, though its entry is gone; {cure} takes it out"
        for name, reason in admitted.unfit.items():
            if name not in admitted.submissions:
                yield f"{name} cannot run, and forfeits any games that it has left: {reason}"
        for mistake in filter(None, map(likely_mistake, () if spec.cluster else admitted.runnable)):
            yield f"warning: {mistake}"

    def _afterthoughts(self, drifts: Mapping[str, Drift]) -> Iterator[str]:
        for name, drift in drifts.items():
            if drift.changes:
                yield (
                    f"warning: {listed(drift.changes)} of {name} changed during this run. If that "
                    f"changed the bot, its results mix two versions: run again with {_redo(name)}"
                )
        yield from self._about_files(drifts, told=self._admitted.drifts)
        entries = self._admitted.submissions if self._plan.spec.submissions else ()
        if any(self._contest.bots[name].withdrawals for name in entries):
            yield "once an entry is mended, run this again with --accept-changes"
        for bot in (bot for bot in self._admitted.local if not bot.is_submission):
            withdrawals, redo = self._contest.bots[bot.name].withdrawals.values(), _redo(bot.name)
            if any(each.is_provisional for each in withdrawals):
                yield f"the next run tries {bot.name} again; if its files change, add {redo}"
            elif withdrawals:
                yield f"once {bot.name} is mended, {redo} plays it afresh"

    def _about_files(
        self, drifts: Mapping[str, Drift], told: Mapping[str, Drift] = {}
    ) -> Iterator[str]:
        bots_by_files = defaultdict(list)
        for bot in (bot for bot in self._admitted.local if bot.name in drifts):
            drift, named = drifts[bot.name], told.get(bot.name, Drift()).changed_neighbours
            if drift.rewritten:
                yield (
                    f"note: {listed(list(map(printable, drift.rewritten)))} changed while "
                    f"{bot.name} played, which is taken to be its own doing. "
                    f"If it was yours, use {_redo(bot.name)}"
                )
            if files := [
                locate(bot, name) for name in drift.changed_neighbours if name not in named
            ]:
                bots_by_files[listed([printable(relative(file)) for file in files])].append(
                    bot.name
                )
        for files_named, names in bots_by_files.items():
            yield (
                f"warning: {files_named} changed since {listed(names)} began to play. "
                "A bot that uses it has results from another version: "
                "--redo that bot, or list its files in a TOML file"
            )


def _text(lines: Iterable[str]) -> str:
    return "\n".join(map(printable, lines))


def _redo(name: str) -> str:
    return as_a_command(["--redo", name])
