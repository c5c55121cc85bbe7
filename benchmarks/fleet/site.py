"""A site of any size on many hosts, which nginx makes up from each URL, and the items that it has.

Its pages form chains. A chain's first page is a start URL. Each further one lies on the next host,
and only the page before it links there, so a lost link loses items. All link back to the first.
"""

from pathlib import Path
from typing import Any

import requests
from workloads import WORDS, program

from fleet.processes import Process, spare_port

CHAIN = 10  # pages
_TEXT = " ".join(WORDS * 3) + " für 5 €"
_NGINX = """daemon off; master_process off; pid nginx.pid; error_log stderr crit;
worker_rlimit_nofile 4096; events {{ worker_connections 4096; }}
http {{
    access_log off; keepalive_requests 1000000; default_type text/html; charset utf-8;
    {temporary}
    map $server_port $next_port {{ {next_ports} }}
    map $step $next_step {{ {next_steps} }}
    map $next_step $link {{
        "" "";
        default '<a href="http://127.0.0.1:$next_port/$first/$chain/$next_step">Next</a>';
    }}
    server {{
        {listen}
        location = /requests {{ stub_status; }}
        location ~ ^/(?<first>\\d+)/(?<chain>\\d+)/(?<step>\\d+)$ {{
            return 200 '<!doctype html><title>Page</title><h1>$chain-$step</h1>
                <b>$server_port</b><p>$chain {text} $step</p>
                $link <a href="http://127.0.0.1:$first/$first/$chain/0">First</a>';
        }}
        location / {{ return 404; }}
    }}
}}"""


class Site:
    def __init__(self, folder: Path, pages: int, hosts: int) -> None:
        self.pages = pages
        self.ports = ports = [spare_port() for _ in range(min(hosts, pages // CHAIN))]
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        following = zip(ports, ports[1:] + ports[:1], strict=True)
        settings = _NGINX.format(
            temporary="".join(f"{kind}_temp_path tmp;" for kind in kinds),
            next_ports="".join(f"{port} {after};" for port, after in following),
            next_steps="".join(f"{step} {step + 1};" for step in range(CHAIN - 1)),
            listen="".join(f"listen 127.0.0.1:{port};" for port in ports),
            text=_TEXT,
        )
        (folder / "nginx.conf").write_text(settings, encoding="utf-8")
        command = [program("nginx"), "-e", "stderr", "-p", str(folder), "-c", "nginx.conf"]
        self.process = Process("nginx", "site", command, folder)

    def rule(self) -> dict[str, Any]:
        last, hosts = self.pages // CHAIN - 1, len(self.ports)
        fields = {"name": "h1", "port": {"css": "b", "as": "int"}, "text": "p"}
        return {
            "start": [
                f"http://127.0.0.1:{port}/{port}/{{{first}..{last}..{hosts}}}/0"
                for first, port in enumerate(self.ports)
            ],
            "fetch": {"delay": 0, "concurrency": 32},
            "pages": {"page": {"key": "name", "fields": fields, "follow": "a"}},
        }

    def item(self, chain: int, step: int) -> dict[str, Any]:
        first, port = (self.ports[host % len(self.ports)] for host in (chain, chain + step))
        fields = {"name": f"{chain}-{step}", "port": port, "text": f"{chain} {_TEXT} {step}"}
        return fields | {"_url": f"http://127.0.0.1:{port}/{first}/{chain}/{step}", "_page": "page"}

    def number_of(self, item: dict[str, Any]) -> int | None:
        """The number of the page that has exactly this item, or None if no page has it."""
        try:
            chain, step = map(int, item["name"].split("-"))
        except (AttributeError, KeyError, ValueError):
            return None
        number = chain * CHAIN + step
        exists = step < CHAIN and number < self.pages
        return number if exists and item == self.item(chain, step) else None

    def requests(self) -> int:
        """How many it has answered, with those for robots.txt."""
        with requests.Session() as session:
            session.trust_env = False
            status = session.get(f"http://127.0.0.1:{self.ports[0]}/requests", timeout=10)
        return int(status.text.splitlines()[2].split()[2]) - 1
