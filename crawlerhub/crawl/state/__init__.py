"""What a worker remembers while it runs."""
