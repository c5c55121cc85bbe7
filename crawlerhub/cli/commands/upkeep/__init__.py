"""The commands that learn rules and keep them working."""
