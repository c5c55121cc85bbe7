"""The rule format: its keys, and the values that they take."""
