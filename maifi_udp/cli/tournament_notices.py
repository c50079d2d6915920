"""What a tournament says before its first game and after its last."""

import os
import shlex
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from maifi_udp.system import usable_cores
from maifi_udp.text.wording import counted, listed, printable
from maifi_udp.tournament.engine.commands import likely_mistake
from maifi_udp.tournament.engine.plan import Plan
from maifi_udp.tournament.model.records import FAULTS, Outcome
from maifi_udp.tournament.scoring.sequential import Verdict
from maifi_udp.tournament.scoring.standings import Standings
from maifi_udp.tournament.storage.store import Store
from maifi_udp.tournament.versions.bot_files import locate
from maifi_udp.tournament.versions.identity import Comparison


def introduction(store: Store, kept: int, games_left: int) -> Iterator[str]:
    yield from store.describe_games()
    yield f"results: {store.path}"
    if store.has_a_secret_seed:
        yield f"seed SHA-256: {store.terms.seed_hash}"
    if kept:
        at_most = "at most " if store.judging.until_decided and games_left else ""
        yield f"kept {counted(kept, 'game')} from the file; {at_most}{games_left} to play"


def on_known_boards(
    plan: Plan, store: Store, joining: Sequence[str], games_left: int
) -> Iterator[str]:
    """`joining` names the bots that are new or redone."""
    if not (store.seed_was_shown and games_left):
        return
    late = [name for name in joining if not store.bots[name].series]
    left_to_fresh = sum(store.games_left(bot) for bot in store.bots.values() if bot.series)
    is_a_contest = store.seed_was_drawn or plan.settings.submissions
    if is_a_contest and store.draws_boards and games_left > left_to_fresh:
        cure = shlex.join(["--fresh-boards", *(word for name in late for word in ("--redo", name))])
        yield (
            "warning: this file was finished and its seed printed, so the new games' boards "
            "are no secret" + (f"; for boards that nobody has seen, add {cure}" if late else "")
        )
    if len(late) < len(joining) and any(stage.terms.from_files for stage in store.stages):
        yield "warning: boards from files cannot be fresh, so they are played as they are"


def conclusion(
    store: Store, standings: Standings, present: Collection[str], digest: str
) -> Iterator[str]:
    is_open = any(
        pair.verdict is Verdict.UNDECIDED and standings.can_go_on(pair)
        for pair in standings.main_pairs()
    )
    if is_open and store.is_complete and not store.has_stages:
        yield (
            "the cap was reached first; to play on, run again with a higher --games"
            if store.judging.until_decided
            else "to play on until there is a verdict, give --until-decided in place of --games"
        )
    yield ""
    if not store.is_complete:
        absent = [
            name
            for name, bot in store.bots.items()
            if store.games_left(bot) and name not in present
        ]
        yield f"a bot plays only if the command names it; to finish, add --bot for {listed(absent)}"
    elif store.draws_boards:
        yield f"seed: {store.terms.seed}"
    yield f"digest of all records: {digest}"
    yield f"results: {store.path}"


def boards_lost(store: Store) -> Iterator[str]:
    """For boards from files, which ones each bot did not win."""
    for name, sheet in () if store.draws_boards or store.has_stages else store.sheets.items():
        lost = sheet.games_ending(Outcome.MINE, Outcome.RESIGNED, *FAULTS)
        if titles := [store.deck.title(game) for game in lost]:
            yield f"{name} lost {listed(titles)}"


def warnings_before(
    plan: Plan, store: Store, comparisons: Mapping[str, Comparison]
) -> Iterator[str]:
    jobs, cores = plan.settings.jobs or 0, usable_cores()
    if jobs > cores and plan.settings.cluster is None:
        yield (
            f"warning: --jobs {jobs} is more than the usable cores ({cores}). It plays no faster, "
            "and a bot that limits its own search by wall time plays worse"
        )
    present = {entrant.name for entrant in plan.entrants}
    for name in store.bots if plan.settings.submissions else ():
        if name not in present:
            cure = shlex.join(["--remove", name])
            yield f"warning: {name} is still ranked, though its folder is gone; {cure} takes it out"
    for name, reason in plan.unfit.items():
        yield f"{name} cannot run, and forfeits any games that it has left: {reason}"
    for bot in plan.runnable:
        if plan.settings.cluster is None and (mistake := likely_mistake(bot)):
            yield f"warning: {mistake}"
    yield from _about_files(plan, comparisons)


def warnings_after(
    plan: Plan, store: Store, before: Mapping[str, Comparison], after: Mapping[str, Comparison]
) -> Iterator[str]:
    for name, comparison in after.items():
        if name in before:  # Those have been named already.
            named = before[name].changed_neighbours
            comparison.changed_neighbours = [
                file for file in comparison.changed_neighbours if file not in named
            ]
        if comparison.changes:
            yield (
                f"warning: {listed(comparison.changes)} of {name} changed during this run. If that "
                f"changed the bot, its results mix two versions: run again with {_redo(name)}"
            )
    yield from _about_files(plan, after)
    for bot in plan.local:
        if store.bots[bot.name].withdrawals:
            yield f"once {bot.name} is mended, {_redo(bot.name)} plays it afresh"


def _about_files(plan: Plan, comparisons: Mapping[str, Comparison]) -> Iterator[str]:
    bots_by_files = defaultdict(list)
    for bot in plan.local:
        found = comparisons.get(bot.name, Comparison())
        if found.rewritten:
            yield (
                f"note: {listed(list(map(printable, found.rewritten)))} changed while {bot.name} "
                "played, which is taken to be its own doing. If it was yours, use "
                + _redo(bot.name)
            )
        if found.changed_neighbours:
            files = [
                printable(os.path.relpath(locate(bot, name))) for name in found.changed_neighbours
            ]
            bots_by_files[listed(files)].append(bot.name)
    for files_named, names in bots_by_files.items():
        yield (
            f"warning: {files_named} changed since {listed(names)} began to play. A bot that uses "
            "it has results from another version: --redo that bot, or list its files in a TOML file"
        )


def _redo(name: str) -> str:
    return shlex.join(["--redo", name])
