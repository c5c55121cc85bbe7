"""The `crawlerhub` command."""

import signal
import sys

__all__ = ["main"]


def main() -> None:
    try:
        from crawlerhub.cli.app import run_app  # here, as Ctrl-C may come during the imports

        run_app()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
