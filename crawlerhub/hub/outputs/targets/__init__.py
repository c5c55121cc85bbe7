"""A module for each kind of output, named for its key in a rule."""
