"""A real nginx on loopback, with the manual's own settings for a league."""

import re
import socket
from contextlib import contextmanager
from pathlib import Path

from tests.support.processes import ROOT, background, free_port, program, wait_for

_AROUND = """
daemon off; master_process off; pid nginx.pid; error_log nginx.log;
events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
    scgi_temp_path .;
    server {{
        listen 127.0.0.1:{port};
        location /old/ {{ rewrite ^/old/(.*) /league/$1 permanent; }}
        {location}
    }}
}}
"""


@contextmanager
def nginx_before(league_port, most="20m"):
    """Yields the league's address, which has a path."""
    manual = (ROOT / "docs/how-to/league.md").read_text(encoding="utf-8")
    location = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1]
    location = location.replace("8000", str(league_port)).replace("20m", most)
    (folder := Path("nginx").absolute()).mkdir()
    (folder / "nginx.conf").write_text(
        _AROUND.format(port=(port := free_port()), location=location)
    )

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    nginx = program("nginx", "/usr/sbin/nginx")
    with background([nginx, "-p", folder, "-e", "nginx.log", "-c", "nginx.conf"]):
        wait_for(is_listening)
        yield f"http://127.0.0.1:{port}/league"
