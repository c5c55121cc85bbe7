"""Documents that are data: JSON, the literals of scripts, and CSV."""
