"""The whole datagram path in one process, with a clock that the test moves."""

import json

from maifi_udp.protocol.codec import MAIFI_DECODER
from maifi_udp.service.server import GameService, Settings
from maifi_udp.service.table import Limits
from maifi_udp.transport.trust import Trust
from maifi_udp.transport.udp import RequestProtocol
from tests.support.wire import as_bytes

LOCAL = ("127.0.0.1", 5000)


class Wire:
    def __init__(self, decoder, handler, clock=None):
        self.now = 1000.0
        self._replies = []
        self._protocol = RequestProtocol(decoder, handler, clock=clock or (lambda: self.now))
        self._protocol.connection_made(self)

    def sendto(self, data, address):
        self._replies.append(data)

    def ask_raw(self, request, client=LOCAL):
        self._protocol.datagram_received(as_bytes(request), client)
        assert len(self._replies) <= 1
        return self._replies.pop() if self._replies else None

    def ask(self, request, client=LOCAL):
        reply = self.ask_raw(request, client)
        return reply and json.loads(reply)


class Core(Wire):
    def __init__(self, settings=None, **limits):
        settings = Settings(limits=Limits(**limits), **(settings or {}))
        self.service = GameService(settings, Trust().untrusted_source)
        self.table = self.service.table
        super().__init__(MAIFI_DECODER, self.service.handle)
