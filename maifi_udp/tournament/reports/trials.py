"""Words a bot's trial for its team."""

from collections.abc import Iterator

from maifi_udp.system.shell import as_a_command, line_in
from maifi_udp.text.wording import counted
from maifi_udp.tournament.model.entrants import PYTHON
from maifi_udp.tournament.model.faults import Fault, FaultKind
from maifi_udp.tournament.model.trial import StageTrial

#: The notes of the other kinds have their own.
_HINTS = {
    FaultKind.BUILD: "mend what it says, or give another build in bot.toml",
    FaultKind.SILENT: "it must play at MAIFI_HOST and MAIFI_PORT, as `maifi-udp init` shows",
    FaultKind.MOVE_TIME: "it must open a cell within that time",
    FaultKind.EXITED: "it must go on playing until the state is none",
}


def how_it_runs(command: list[str], build: list[str] | None) -> Iterator[str]:
    if build:
        yield f"build: {line_in(build) or as_a_command(build)}"
    words = ["python" if word == PYTHON else word for word in command]
    yield f"command: {as_a_command(words)}"


def outcome_of(stage: StageTrial) -> str:
    where = f"{stage.name}: " if stage.name else ""
    if stage.problem:
        return f"{where}it finished no game"
    line = f"{where}it won {stage.wins} of {counted(stage.games, 'game')}"
    if stage.faults:
        line += f", and lost {len(stage.faults)} to a fault: {stage.faults[0].note}"
    return line


def with_a_hint(problem: Fault) -> str:
    hint = _HINTS.get(problem.kind)
    if problem.output and problem.kind in (FaultKind.EXITED, FaultKind.SILENT):
        hint = "mend what it says"
    return f"{problem.note}; {hint}" if hint else problem.note
