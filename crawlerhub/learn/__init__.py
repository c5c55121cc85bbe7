"""Learns selectors from examples, and repairs rules from stored pages, with no I/O."""
