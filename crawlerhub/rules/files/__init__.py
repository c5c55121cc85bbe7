"""From the files in the rules folder to a loaded rule."""
