"""Delivers committed changes to the targets that a rule's `outputs` name."""
