"""What all runs on a worker share, so that none can take all of it."""
