"""Compiling a rule's selectors and regexes."""
