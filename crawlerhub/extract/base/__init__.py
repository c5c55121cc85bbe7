"""What all of extraction shares: its input, its results and its limits."""
