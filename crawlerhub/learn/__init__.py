"""Selectors from examples, and the upkeep of rules from stored pages. No I/O."""
