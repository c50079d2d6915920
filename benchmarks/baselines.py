"""What Python's stock tools cost with no game behind them: `python -m benchmarks.baselines udp`."""

import asyncio
import socket
import sys

from aiohttp import web

REPLY = b'{"message":"GameInfo"'.ljust(616)


class Echo(asyncio.DatagramProtocol):
    def connection_made(self, transport: asyncio.DatagramTransport) -> None:
        self.transport = transport

    def datagram_received(self, data: bytes, addr: tuple[str, int]) -> None:
        self.transport.sendto(REPLY, addr)


async def stock_udp_echo() -> int:
    loop = asyncio.get_running_loop()
    transport, _ = await loop.create_datagram_endpoint(Echo, local_addr=("127.0.0.1", 0))
    return transport.get_extra_info("sockname")[1]


async def bare_aiohttp() -> int:
    async def answer(request: web.Request) -> web.Response:
        return web.Response(body=b"{}", content_type="application/json")

    app = web.Application()
    app.add_routes([web.route("*", "/{id}", answer)])
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    sock = socket.create_server(("127.0.0.1", 0))
    await web.SockSite(runner, sock).start()
    return sock.getsockname()[1]


async def main(kind: str) -> None:
    port = await {"udp": stock_udp_echo, "http": bare_aiohttp}[kind]()
    print(f"{kind}://127.0.0.1:{port}", flush=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
