"""Builds a rule from the elements that were picked on example pages."""
