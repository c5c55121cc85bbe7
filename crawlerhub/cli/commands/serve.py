"""The command that runs the hub: serve."""

import logging
import signal
import sys
import time
from contextlib import ExitStack, closing
from typing import Annotated

import typer

from crawlerhub.cli.commands.run import MOST_WORKERS, quiet
from crawlerhub.cli.connect import configuration
from crawlerhub.cli.options import SettingOptions, parse_params
from crawlerhub.errors import UsageError

logger = logging.getLogger(__name__)

_TICK = 0.4  # The rules folder and the workers are checked this many seconds apart.
_M_ARENA_MAX = -8  # This is the number of that option in glibc's malloc.h.


def serve(
    host: Annotated[
        str, typer.Option(metavar="H", help="Any but loopback needs CRAWLERHUB_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="P", min=0, max=65535, help="0: any.")] = 8700,
    workers: Annotated[
        int, typer.Option(metavar="N", min=0, max=MOST_WORKERS, help="Local workers.")
    ] = 1,
    settings: SettingOptions = None,
) -> None:
    """Run the hub: its API, the dashboard, schedules and local workers."""
    from crawlerhub.cli.processes import WorkerProcesses
    from crawlerhub.connect import open_local_hub, rule_folder
    from crawlerhub.extract import load_plugins
    from crawlerhub.hub.services.failures import logging_failures
    from crawlerhub.hub.services.rule_folder import RuleFolderImporter
    from crawlerhub.hub.services.runner import Services
    from crawlerhub.hub.state.servers import Heartbeat
    from crawlerhub.web.access import check_tokens, is_loopback
    from crawlerhub.web.app import create_app
    from crawlerhub.web.server import listen, serving

    _share_heap()
    overrides = parse_params(settings, "-s") or {}
    config = configuration(overrides)
    check_tokens(config)
    if not config.token and not is_loopback(host):
        raise UsageError(f"Other machines can reach {host}, so set CRAWLERHUB_TOKEN first.")
    load_plugins(config.plugins)
    _log_to_terminal()
    stops = _catch_stops()
    with ExitStack() as stack:
        listener = stack.enter_context(listen(host, port))
        hub = stack.enter_context(closing(open_local_hub(config)))
        folder = rule_folder(config)
        importer = stack.enter_context(closing(RuleFolderImporter(hub, folder)))
        importer.poll()
        stack.enter_context(Services(hub, config.outputs))
        heartbeat = stack.enter_context(closing(Heartbeat(hub.context)))
        heartbeat.renew()
        if config.redis_url:
            from crawlerhub.relay.publisher import OfferPublisher
            from crawlerhub.relay.start_urls import StartUrlReader

            stack.enter_context(closing(OfferPublisher(hub, config.redis_url, StartUrlReader(hub))))
        url = stack.enter_context(serving(create_app(hub, config), listener))
        logger.info("Rules: %s. Database: %s", folder.root, hub.context.database.name)
        logger.info("The hub is at %s", url)
        worker_settings = {**quiet(overrides), **overrides, "CRAWLERHUB_URL": url}
        processes = stack.enter_context(closing(WorkerProcesses(workers, worker_settings)))
        steps = [
            logging_failures(step)
            for step in [importer.poll, processes.replace_ended, heartbeat.renew]
        ]
        while not stops:
            for step in steps:
                step()
            time.sleep(_TICK)
        logger.info("Stopping")


def _share_heap() -> None:
    """Otherwise each thread gets a heap of its own, which stays as large as its largest request."""
    import ctypes
    import platform

    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _log_to_terminal() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", datefmt="%F %T")
    logging.getLogger("crawlerhub").setLevel(logging.INFO)
    # A thread gives up the GIL at each SQL statement, and may wait this long to get it back.
    sys.setswitchinterval(0.0005)


def _catch_stops() -> list[int]:
    """A list that collects the signals to stop. A second such signal ends the process at once."""
    stops: list[int] = []

    def catch(number: int, frame: object) -> None:
        stops.append(number)
        signal.signal(number, signal.SIG_DFL)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, catch)
    return stops
