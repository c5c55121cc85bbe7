"""The hub over HTTP: its API and its dashboard."""
