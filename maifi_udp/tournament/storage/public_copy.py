"""Writes a copy of the results that names nobody, and that still verifies.

The copy is made afresh, of only what verifying and ranking need. Any text that a bot, a file or a
roster could have shaped stays behind, and so does the order of the bots, which is the roster's.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from hashlib import shake_256
from pathlib import Path

from msgspec import structs

from maifi_udp import __version__
from maifi_udp.tournament.model.changes import Change, Launched, Played
from maifi_udp.tournament.model.contest import Contest, Entry, Run
from maifi_udp.tournament.model.faults import Fault
from maifi_udp.tournament.storage.reader import ResultsFile
from maifi_udp.tournament.storage.store import mark_as_published, open_store

_WITHHELD = "(withheld)"
_SYLLABLES = [first + second for first in "bdfghjklmnprstvz" for second in "aeio"]
_SYLLABLES_IN_AN_ALIAS = 8


class Aliases:
    """The name that each bot has in the public copy. It stays the same when the file is resumed."""

    def __init__(self, file: ResultsFile, contest: Contest) -> None:
        self._file = file
        self._contest = contest

    def of(self, name: str) -> str:
        digest = shake_256(f"{self._secret} {name}".encode()).digest(_SYLLABLES_IN_AN_ALIAS)
        parts = [_SYLLABLES[byte % len(_SYLLABLES)] for byte in digest]
        half = len(parts) // 2
        return f"{''.join(parts[:half])}-{''.join(parts[half:])}"

    @cached_property
    def _secret(self) -> str:
        """Ids can be guessed, and the seed is published. The first run's record is neither."""
        first_run = next(iter(self._contest.runs.values()), None)
        return repr(tuple(first_run)) if first_run else self._file.digest()


def write_public_copy(file: ResultsFile, contest: Contest, path: Path) -> str:
    """Into a new file. It returns the copy's digest, which covers the aliases and not the names."""
    aliases = Aliases(file, contest)
    names = {name: aliases.of(name) for name in contest.bots}
    public = _without_names(contest, names, aliases)
    with open_store(path, None) as store:
        for name in sorted(names, key=names.__getitem__):
            changes = list(_games_of(file, contest, name, public.bots[names[name]].id))
            store.write(replace(public, bots={}), changes)
        store.write(public, [])
        digest = store.digest()
        release = contest.last_run.release if contest.last_run else __version__
        public.runs[1] = Run(release, 0, 0, finished=True, digest=digest)
        store.write(public, [])
        store.commit()
    mark_as_published(path)
    return digest


def is_public(contest: Contest) -> bool:
    return contest.is_published and not any(run.started_at for run in contest.runs.values())


def _without_names(contest: Contest, names: Mapping[str, str], aliases: Aliases) -> Contest:
    numbers = {alias: number for number, alias in enumerate(sorted(names.values()), 1)}
    ids = {entry.id: numbers[names[name]] for name, entry in contest.bots.items()}
    entries = (_entry(each, names[each.name], ids[each.id]) for each in contest.bots.values())
    earlier = (
        each._replace(name=aliases.of(each.name), version="") for each in contest.earlier_versions
    )
    baseline = contest.judging.baseline
    return replace(
        contest,
        judging=replace(contest.judging, baseline=baseline and names[baseline]),
        roster=None,
        bots={entry.name: entry for entry in sorted(entries, key=lambda entry: entry.id)},
        sheets={},
        earlier_versions=sorted(earlier, key=lambda each: each.name),
        decisions=sorted(each._replace(a=ids[each.a], b=ids[each.b]) for each in contest.decisions),
        runs={},
    )


def _entry(entry: Entry, alias: str, number: int) -> Entry:
    withdrawals = {
        stage: structs.replace(each, fault=Fault(each.fault.kind, _WITHHELD, each.fault.game))
        for stage, each in entry.withdrawals.items()
    }
    return Entry(
        id=number,
        name=alias,
        command=[] if entry.is_remote else [_WITHHELD],
        changed_files=[_WITHHELD] if entry.changed_files else [],
        unchanged_despite=[_WITHHELD] if entry.unchanged_despite else [],
        dealt=entry.dealt,
        network=entry.network,
        series=entry.series,
        withdrawals=withdrawals,
        stops=entry.stops,
        protected=entry.protected,
        late_fault=entry.late_fault and _WITHHELD,
    )


def _games_of(file: ResultsFile, contest: Contest, name: str, number: int) -> Iterator[Change]:
    for block in contest.blocks_of(name):
        for record in file.records(contest.bots[name], block):
            yield Played(number, structs.replace(record, note=record.note and _WITHHELD))
    launches = contest.sheets[name].launches
    yield Launched(number, [structs.replace(each, cause=_WITHHELD) for each in launches])
