"""Backs up the hub's database and restores it. A backup is a hub's database in one SQLite file."""
