"""The data in scripts, which is read without running them."""
