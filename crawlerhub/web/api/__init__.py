"""The protocol as an HTTP API."""
