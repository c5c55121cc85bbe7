"""The `crawlerhub` command."""

import signal
import sys

__all__ = ["main"]


def main() -> None:
    try:
        # The import is inside the `try` because Ctrl-C may come while it runs.
        from crawlerhub.cli.app import run_app

        run_app()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
