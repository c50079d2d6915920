"""Checks that a results file is as its runner left it.

Whoever can edit the file can also forge its own digest. Only a digest that was published
elsewhere proves that nothing changed.
"""

from collections.abc import Iterator

from maifi_udp.text.wording import counted
from maifi_udp.tournament.analysis.replay import Mismatch, Replay
from maifi_udp.tournament.model.records import Outcome
from maifi_udp.tournament.storage.results import Results, StoredBot


class Verification:
    def __init__(self, results: Results) -> None:
        self.digest = results.digest()
        #: These grow as `mismatches` is read.
        self.games = self.mismatched = 0
        self._results = results
        self._gaps: list[str] = []

    @property
    def missing(self) -> int:
        return sum(map(self._results.games_planned, self._results.bots.values())) - self.games

    def mismatches(self) -> Iterator[str]:
        """Replay every game, and say what is wrong with each that does not bear out its record."""
        for stored in self._results.bots.values():
            yield from self._check_games(stored)

    def alterations(self, published: str | None) -> Iterator[str]:
        """Signs that the file was edited. Read `mismatches` first."""
        results, run = self._results, self._results.last_run
        if results.was_finished and self.missing:
            yield f"the file lacks {counted(self.missing, 'game')}, though its run finished"
        yield from self._gaps
        if strays := results.count_games() - self.games:
            yield f"the file has {counted(strays, 'game')} that no bot was to play"
        if run is None and results.bots and results.format > 1:
            yield "the record of the run that wrote the file is gone"
        if run is not None and run.digest not in (None, self.digest):
            yield f"the records changed after the run, which left them with the digest {run.digest}"
        if published is not None and published != self.digest:
            yield "the records are not those of the published digest"

    def _check_games(self, stored: StoredBot) -> Iterator[str]:
        results, last_game, skipped = self._results, 0, None
        for record in results.records(stored, range(1, results.last_game(stored) + 1)):
            self.games += 1
            # A shard's games are stored in order, so even an unfinished one has no gap.
            stage = results.deck.stage_of(record.game)
            block = stage.block_of(record.game) or range(0)
            opens_a_shard = (record.game - block.start) % stage.terms.shard_games == 0
            if (
                record.game - 1 != last_game
                and not opens_a_shard
                and record.outcome != Outcome.FORFEIT
            ):
                skipped = skipped or record.game - 1
            last_game = record.game
            try:
                Replay(results.deck, stored.name, record).finish()
            except Mismatch as mismatch:
                self.mismatched += 1
                yield str(mismatch)
        if skipped:
            self._gaps.append(
                f"game {skipped} of {stored.name!r} was deleted: the next one is there"
            )
