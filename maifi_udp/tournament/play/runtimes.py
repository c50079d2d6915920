"""What a bot's runtime is told: its limits, and where Python and this package are."""

import os
import sys
from collections.abc import Mapping

import msgspec

from maifi_udp.core import PACKAGE
from maifi_udp.system.usage import ResourceLimits

_HEAP_PERCENT = 60  # The rest is for the runtime's own code, and its stacks.


def within(limits: ResourceLimits, env: Mapping[str, str]) -> dict[str, str]:
    """The variables, with ours for the limits added in such a way that the bot's own choices win.

    Else a runtime sizes its heap by the whole machine, and lets garbage alone pass the limit.
    """
    # Else .NET sizes an empty file of 2 TB, which the limit on a file's size forbids.
    ours = {"DOTNET_EnableWriteXorExecute": "0"}
    if limits.memory is None:
        return {**ours, **env}
    heap = limits.memory * _HEAP_PERCENT // 100
    ours |= {"GOMEMLIMIT": str(heap), "DOTNET_GCHeapHardLimit": f"{heap:x}"}
    options = {
        # Unlike -Xmx, these give way to a larger -Xms.
        "JAVA_TOOL_OPTIONS": f"-XX:MaxRAM={limits.memory} -XX:MaxRAMPercentage={_HEAP_PERCENT}",
        "NODE_OPTIONS": f"--max-old-space-size={heap >> 20}",
    }
    joined = {name: f"{text} {env.get(name, '')}".strip() for name, text in options.items()}
    return {**ours, **env, **joined}


def search_path(env: Mapping[str, str]) -> str:
    """Our own Python comes last, for a machine that has none by the name that a command uses."""
    if "PATH" in env:
        return env["PATH"]
    return os.pathsep.join([os.environ.get("PATH", os.defpath), os.path.dirname(sys.executable)])


def with_this_package(env: Mapping[str, str]) -> dict[str, str]:
    """The variables with which any Python can import this package, even if pipx installed it."""
    homes = (os.path.dirname(each) for each in (PACKAGE, *msgspec.__path__))
    path = [env.get("PYTHONPATH"), os.path.join(PACKAGE, "system", "lent")]
    return {
        **env,
        "PYTHONPATH": os.pathsep.join(filter(None, path)),
        "MAIFI_LENDER": os.pathsep.join([sys.executable, *homes]),
    }
