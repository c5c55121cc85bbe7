"""A task's health, as commands, the API, metrics, notices and the dashboard all show it."""
