"""The types of `as`, and the readers of numbers and dates."""
