"""The dashboard's pages, by subject."""
