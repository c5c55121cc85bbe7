"""Expressions: their syntax, their evaluation within limits, and the clock that they see."""
