"""Checks that a results file is as its runner left it.

Whoever can edit the file can also forge its own digest. Only a digest that was published
elsewhere proves that nothing changed.
"""

from collections.abc import Iterator
from itertools import chain

from maifi_udp.text.wording import counted
from maifi_udp.tournament.model.contest import Contest, Entry
from maifi_udp.tournament.model.records import Outcome
from maifi_udp.tournament.storage.reader import ResultsFile
from maifi_udp.tournament.summary.replay import Mismatch, Replay


class Verification:
    def __init__(self, file: ResultsFile, contest: Contest) -> None:
        self.digest = file.digest()
        #: Both counts grow as `mismatches` is read.
        self.games = self.mismatched = 0
        self._file = file
        self._contest = contest
        self._gaps: list[str] = []

    @property
    def missing(self) -> int:
        return sum(map(self._contest.games_planned, self._contest.bots)) - self.games

    def mismatches(self) -> Iterator[str]:
        """Replay every game, and say what is wrong with each that does not bear out its record."""
        for entry in self._contest.bots.values():
            yield from self._check_games(entry)

    def alterations(self, published: str | None) -> Iterator[str]:
        """Signs that the file was edited. Read `mismatches` first."""
        contest = self._contest
        run = self._contest.last_run
        if contest.was_finished and self.missing:
            yield f"the file lacks {counted(self.missing, 'game')}, though its run finished"
        yield from self._gaps
        if strays := self._file.count_games() - self.games:
            yield f"the file has {counted(strays, 'game')} that no bot was to play"
        if run is None and contest.bots and self._file.keeps_its_runs:
            yield "the record of the run that wrote the file is gone"
        if run is not None and run.digest not in (None, self.digest):
            yield f"the records changed after the run, which left them with the digest {run.digest}"
        if published is not None and published != self.digest:
            yield "the records are not those of the published digest"

    def _check_games(self, entry: Entry) -> Iterator[str]:
        contest = self._contest
        last_game = 0
        skipped = None
        deck = contest.deck
        blocks = contest.blocks_of(entry.name)
        for record in chain.from_iterable(self._file.records(entry, each) for each in blocks):
            self.games += 1
            # A shard's games are stored in order, so even an unfinished one has no gap.
            stage = deck.stage_of(record.game)
            block = stage.block_of(record.game) or range(0)
            opens_a_shard = (record.game - block.start) % stage.settings.shard_games == 0
            if (
                record.game - 1 != last_game
                and not opens_a_shard
                and record.outcome != Outcome.FORFEIT
            ):
                skipped = skipped or record.game - 1
            last_game = record.game
            try:
                Replay(deck, entry.name, record).finish()
            except Mismatch as mismatch:
                self.mismatched += 1
                yield str(mismatch)
        if skipped:
            self._gaps.append(
                f"game {skipped} of {entry.name!r} was deleted: the next one is there"
            )
