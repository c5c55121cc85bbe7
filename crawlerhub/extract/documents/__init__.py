"""Decoding and parsing a response as HTML, XML, JSON or CSV."""
