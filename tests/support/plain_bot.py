"""A bot that knows only MAIFI's four messages: `plain_bot.py HOST PORT [deaf] [swapped]`."""

import json
import socket
import sys

server = socket.socket(type=socket.SOCK_DGRAM)
server.connect((sys.argv[1], int(sys.argv[2])))

while True:
    server.send(b'{"message": "GetGameInfo"}')
    info = json.loads(server.recv(65536))
    assert set(info) == {"message", "state", "height", "width", "mines", "layout"}
    if info["state"] == "none":
        break
    if info["state"] == "inprogress":
        y, x = divmod("".join(info["layout"]).index(" "), info["width"])
        x, y = (y, x) if "swapped" in sys.argv else (x, y)
        action = {"message": "ActionField", "action": "reveal", "x": x, "y": y}
        server.send(json.dumps(action).encode())
        if "deaf" not in sys.argv:
            server.recv(65536)
