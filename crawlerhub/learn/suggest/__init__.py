"""Proposes a rule for a page, with no examples given."""
