"""Finds the rows of a list or a table on a page, and their fields."""
