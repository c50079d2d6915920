"""Settles what a run will play: the user's wishes, held against what the file already has."""

from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import asdict, replace

from maifi_udp.bots import BOTS
from maifi_udp.game.rules import resolve
from maifi_udp.seeds import random_seed
from maifi_udp.settings import Given, applied
from maifi_udp.settings.board import BoardSettings
from maifi_udp.tournament.entrants import BUILTIN, Entrant, LocalBot, RemoteEntrant
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.setup.commands import changed_part, fingerprint, why_it_cannot_run
from maifi_udp.tournament.setup.settings import RunSettings
from maifi_udp.tournament.storage.opening import holds_results
from maifi_udp.tournament.storage.results import Results, open_results
from maifi_udp.tournament.storage.store import Store
from maifi_udp.tournament.terms import Conditions, Terms


@dataclass(frozen=True)
class Plan:
    terms: Terms
    settings: RunSettings
    seed_was_drawn: bool
    entrants: list[Entrant]
    redo: list[str]

    @property
    def local(self) -> list[LocalBot]:
        return [entrant for entrant in self.entrants if isinstance(entrant, LocalBot)]

    @property
    def remote(self) -> list[RemoteEntrant]:
        return [entrant for entrant in self.entrants if isinstance(entrant, RemoteEntrant)]


def make_plan(path: Path, given: Given, entrants: list[Entrant], redo: list[str]) -> Plan:
    """Refuse what cannot be played, without writing anything."""
    if holds_results(path):
        with open_results(path) as kept:
            terms = _terms(given, kept.terms)
            entrants = entrants or _entrants_without_a_command(kept)
            settings = applied(given, RunSettings(games=kept.games))
            plan = Plan(terms, settings, kept.seed_was_drawn, entrants, redo)
            _check_fits(plan, kept)
    else:
        terms = _terms(given, Terms(seed=random_seed()))
        entrants = entrants or [LocalBot(name=name, command=[BUILTIN + name]) for name in BOTS]
        plan = Plan(terms, applied(given, RunSettings()), "seed" not in given, entrants, redo)

    if plan.remote and ("seed" in given or not plan.seed_was_drawn):
        raise TournamentError(
            "remote entrants could guess a chosen seed; leave out --seed, and start a new file"
        )
    if plan.settings.deadline is not None and not plan.remote:
        raise TournamentError("--deadline is for remote entrants; add --remote, or leave it out")
    for name in redo:
        if name in [entrant.name for entrant in plan.remote]:
            raise TournamentError(f"remote entrant {name!r} has seen its boards; start a new file")
        if name not in [entrant.name for entrant in plan.local]:
            raise TournamentError(f"--redo {name!r} names no local bot of this run; add its --bot")
    for entrant in plan.local:
        is_checked_here = plan.settings.cluster is None or entrant.builtin is not None
        if is_checked_here and (reason := why_it_cannot_run(entrant)):
            raise TournamentError(f"bot {entrant.name!r} cannot run: {reason}")
    return plan


def apply_plan(plan: Plan, store: Store) -> None:
    """The caller commits, once nothing else can keep the run from starting."""
    _check_fits(plan, store)  # Again: another runner may have come first.
    for entrant in plan.entrants:
        if entrant.name in plan.redo or entrant.name not in store.bots:
            store.enter(entrant, fingerprint(entrant))
    store.begin_run()
    store.extend(plan.settings.games)


def _terms(given: Given, base: Terms) -> Terms:
    """What was not given comes from `base`."""
    board = applied(given, BoardSettings())
    arguments = board.rule_arguments()
    if arguments["minefield"] is not None:
        raise TournamentError(
            f"{board.board} is a fixed minefield, so every game would be the same; "
            "give a shape of . and N"
        )
    base_rules = base.rules()
    rules = resolve(base_rules, **arguments)
    return replace(
        applied(given, base, Conditions),
        seed=board.series() or base.seed,
        width=rules.outline.width,
        height=rules.outline.height,
        mines=rules.mines,
        first_click=rules.first_click.value,
        board=base.board if rules.outline.blank == base_rules.outline.blank else arguments["shape"],
    )


def _entrants_without_a_command(kept: Results) -> list[Entrant]:
    """Built-in and remote ones. A command is never run just because a results file names it."""
    entrants = [stored.entrant() for stored in kept.bots.values()]
    return [
        entrant for entrant in entrants if isinstance(entrant, RemoteEntrant) or entrant.builtin
    ]


def _check_fits(plan: Plan, kept: Results) -> None:
    old, new = asdict(kept.terms), asdict(plan.terms)
    differences = [
        f"--{name.replace('_', '-')} "
        + ("differs" if name in ("seed", "board") else f"was {old[name]}, now {new[name]}")
        for name in old
        if old[name] != new[name]
    ]
    if plan.settings.games < kept.games:
        differences.append(f"--games was {kept.games}, now {plan.settings.games}")
    if differences:
        raise TournamentError(
            f"{kept.path} was made with other settings ({'; '.join(differences)}); "
            "keep them, or give another --db"
        )
    for entrant in plan.entrants:
        stored = None if entrant.name in plan.redo else kept.bots.get(entrant.name)
        if stored is not None and (part := changed_part(entrant, stored.fingerprint)):
            raise TournamentError(
                f"bot {entrant.name!r} has changed since it played in {kept.path} ({part}); "
                "play it afresh with --redo, or give it a new name"
            )
