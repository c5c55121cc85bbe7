"""The read layer: what the API and the dashboard show, by subject."""
