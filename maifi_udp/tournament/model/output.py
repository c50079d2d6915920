"""The end of what a bot or a build has printed."""

from maifi_udp.text.wording import printable

TAIL_BYTES = 2000
_TAIL_LINES = 12


def output_tail(output: bytes) -> str:
    """The last lines of a bot's output, which are safe to print on a terminal."""
    lines = output[-TAIL_BYTES:].decode(errors="replace").strip("\r\n").splitlines()
    return "\n".join(printable(line.expandtabs()) for line in lines[-_TAIL_LINES:])
