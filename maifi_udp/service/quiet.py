"""Serves bots that never read the reply to an action, and would otherwise fall behind."""

from collections.abc import Callable
from typing import Any

from maifi_udp.protocol.messages import ActionField, ActionFieldBatch, MaifiRequest


def without_action_replies(
    handle: Callable[[MaifiRequest, Any, float], bytes],
) -> Callable[[MaifiRequest, Any, float], bytes | None]:
    """Wrap a handler, so that an accepted action without an `id` gets no reply."""

    def handle_quietly(request: MaifiRequest, client: Any, now: float) -> bytes | None:
        reply = handle(request, client, now)
        is_action = isinstance(request, ActionField | ActionFieldBatch)
        return None if is_action and request.id is None else reply

    return handle_quietly
