"""What workers and commands may ask of a hub, and how it travels over HTTP."""
