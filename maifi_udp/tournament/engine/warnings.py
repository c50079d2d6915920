"""What a user should know of a run that can go on all the same."""

from collections.abc import Iterator, Mapping

from maifi_udp.system import usable_cores
from maifi_udp.text.wording import listed
from maifi_udp.tournament.engine.admission import Admission
from maifi_udp.tournament.entries.identity import Drift
from maifi_udp.tournament.messages import Message, Option, joined
from maifi_udp.tournament.model.updates import Note


def at_the_start(admitted: Admission) -> Iterator[Note]:
    plan = admitted.plan
    config = admitted.plan.config
    yield from _on_known_boards(admitted)
    yield from plan.inbox.notices
    if withheld := list(map(str, plan.secrets.withheld())):
        yield Note(f"note: not provided to the entries, since they are secret: {listed(withheld)}")
    if config.jobs and config.jobs > (cores := usable_cores()) and config.cluster is None:
        yield _warning(
            "{jobs} {} is more than the usable cores ({}). It plays no faster, "
            "and a bot that limits its own search by wall time plays worse",
            config.jobs,
            cores,
        )
    if config.submissions:
        for name in sorted(plan.contest.bots.keys() - admitted.sources.keys()):
            gone = "{} is still ranked, though its entry is gone; {} takes it out"
            yield _warning(gone, name, Option("remove", name))
    for name, reason in admitted.unfit.items():
        if not admitted.sources[name].forfeits_if_unfit:
            yield Note(f"{name} cannot run, and forfeits any games that it has left: {reason}")
    if not config.cluster:
        mistakes = filter(None, (bot.likely_mistake() for bot in admitted.runnable))
        yield from (Note(mistake, is_a_warning=True) for mistake in mistakes)
    yield from on_rewritten_files(admitted.drifts)


def on_rewritten_files(drifts: Mapping[str, Drift]) -> Iterator[Note]:
    own_doing = (
        "note: {} changed while {} played, which is taken to be its own doing. "
        "If it was yours, use {}"
    )
    for name, drift in drifts.items():
        if drift.rewritten:
            yield Note(Message(own_doing, listed(drift.rewritten), name, Option("redo", name)))


def _on_known_boards(admitted: Admission) -> Iterator[Note]:
    """Submissions need no warning, since a changed one gets fresh boards."""
    contest = admitted.plan.contest
    config = admitted.plan.config
    if config.same_boards or not contest.seed_was_shown:
        return
    # A bot that is only being tried again has not changed, so it knows nothing new.
    exposed = [
        name
        for name, bot in admitted.sources.items()
        if not bot.submission
        and contest.games_left(name)
        and not contest.bots[name].series
        and (name in admitted.joining or contest.sheets[name].played())
    ]
    if contest.has_a_secret_seed and exposed:
        problem = (
            "this file was finished and its seed printed, so the new games' boards are no secret"
        )
        if late := [Option("redo", name) for name in sorted(admitted.joining & {*exposed})]:
            hint = "; for boards that nobody has seen, add {fresh_boards} {}"
            yield _warning(problem + hint, joined(" ", late))
        else:
            yield _warning(problem)
    if config.fresh_boards and admitted.joining and contest.boards:
        yield _warning("boards from files cannot be fresh, so they are played as they are")


def _warning(template: str, *values: object) -> Note:
    return Note(Message(template, *values), is_a_warning=True)
