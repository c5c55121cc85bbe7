"""The calls that change the hub, by subject."""
