"""Settles, for each bot in a sandbox, which further paths it sees and which it must not."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from maifi_udp.settings import PathName
from maifi_udp.text.wording import is_text
from maifi_udp.tournament.entries.bot_files import Surroundings
from maifi_udp.tournament.entries.secrets import Secrets
from maifi_udp.tournament.model.entrants import LocalBot
from maifi_udp.tournament.sandbox import system


def with_their_views(
    bots: Sequence[LocalBot],
    around: Surroundings,
    sources: Sequence[Path],
    secrets_of_the_run: Secrets,
    mounts: Sequence[PathName],
) -> list[LocalBot]:
    """`sources` are the hand-ins."""
    owned = {
        bot.name: [] if bot.builtin or bot.is_submission else around.possessions(bot)
        for bot in bots
    }
    handed_in = [Path(os.path.realpath(source)) for source in sources]
    installed = {Path(path).resolve() for path in system.paths()}
    ours = secrets_of_the_run.of_the_contest
    # So that a folder that is handed in during the run is hidden too.
    inboxes = {source.parent for source in sources}

    def confined(bot: LocalBot) -> LocalBot:
        cwd, own = Path(os.path.realpath(bot.cwd or os.sep)), owned[bot.name]
        rivals = [
            path
            for other in bots
            for path in owned[other.name]
            if not any(mine.is_relative_to(path) for mine in (*own, cwd))
            # An interpreter that a rival's command names is not the rival's.
            and ((other.has_own_cwd and path.is_dir()) or installed.isdisjoint(path.parents))
        ]
        entries = (
            each for each in handed_in if not any(p.is_relative_to(each) for p in (*own, cwd))
        )
        secrets = {*ours, *rivals, *entries}
        # The organiser's own command may name a script that lies outside its folder.
        is_seen_whole = cwd not in (Path.home().resolve(), Path(os.sep), Path("/tmp"))
        named = [path for path in own if not (is_seen_whole and path.is_relative_to(cwd))]
        shown = [
            str(path)
            for path in (*(Path(mount).absolute() for mount in mounts), *named)
            if secrets.isdisjoint([path.resolve(), *path.resolve().parents])
        ]
        closed = [inbox for inbox in inboxes if bot.is_submission or inbox.resolve() != cwd]
        hidden = filter(is_text, map(str, [*secrets, *closed]))  # The rest lie in an inbox.
        return replace(bot, shown=shown, hidden=list(hidden))

    return list(map(confined, bots))
