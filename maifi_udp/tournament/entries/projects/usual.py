"""The commands of an entry that gives none: those of its manifest, or of its evident program."""

from maifi_udp.text.wording import listed
from maifi_udp.tournament.entries.projects.languages import Commands, commands_for
from maifi_udp.tournament.entries.projects.manifests import (
    MANIFESTS,
    build_beside_a_script,
    commands_of_the_manifest,
)
from maifi_udp.tournament.entries.projects.sources import Sources
from maifi_udp.tournament.errors import SettingError

_HINT = 'add a bot.toml with its command, such as command = "python3 bot.py"'


def usual_commands(sources: Sources) -> Commands:
    """Raises `SettingError` if they are not evident."""
    if commands := commands_of_the_manifest(sources):
        return commands
    programs = sources.programs()
    others = sources.others()
    if others and sources.speakers.issubset(others):
        programs = []  # The bot is likelier to be among those.
    if any(map(sources.has, MANIFESTS)) and (stubs := list(filter(sources.is_a_stub, programs))):
        raise SettingError(f"{stubs[0]} is a template's stub, which plays no game; {_HINT}")
    match programs or sources.ending(".jar"):
        case [program]:
            command, build = commands_for(program, sources)
            return Commands(command, build or build_beside_a_script(sources))
        case []:
            hint = _HINT
            if wrapped := [file for file in others if file.suffix in (".ipynb", ".txt")]:
                hint = f"save {wrapped[0]} as a plain source file, such as bot.py"
            known = "Python, C, C++, Java, JavaScript or Rust"
            raise SettingError(f"it has no bot.toml, and no program in {known}; {hint}")
        case several:
            names = listed(list(map(str, several)))
            raise SettingError(f"it has no bot.toml, and several programs ({names}); {_HINT}")
