"""The worker: the generic spider and all that it needs to fetch pages."""
