"""What a URL is, and when two links ask for the same page."""
