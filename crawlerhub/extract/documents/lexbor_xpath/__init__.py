"""Runs common XPath on lexbor's own tree, with the results that the lxml copy would give."""
