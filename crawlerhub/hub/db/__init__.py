"""Transactions over SQLite or PostgreSQL, and the schema."""
