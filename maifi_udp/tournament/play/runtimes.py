"""Tells a bot's runtime of its limits.

Else it sizes its heap by the whole machine, and lets garbage alone pass them.
"""

from collections.abc import Mapping

from maifi_udp.system.usage import ResourceLimits

_HEAP_PERCENT = 60  # The rest is for the runtime's own code, and its stacks.


def within(limits: ResourceLimits, env: Mapping[str, str]) -> dict[str, str]:
    """These variables, with ours added in such a way that the bot's own choices win."""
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
