"""Finds the way to the next page of a list, in any language."""
