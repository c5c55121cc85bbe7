"""The hub: rule versions, runs, the URL library and items, in SQL."""
