"""The requests that a worker makes for a link."""
