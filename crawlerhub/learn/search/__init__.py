"""Searching a page for the selectors that give a known value."""
