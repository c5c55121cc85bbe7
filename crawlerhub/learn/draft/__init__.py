"""Edits a rule's text by what is picked on its sample pages."""
