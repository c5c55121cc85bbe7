"""`python -m crawlerhub` is the `crawlerhub` command."""

from crawlerhub.cli import main

if __name__ == "__main__":
    main()
