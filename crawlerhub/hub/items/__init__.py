"""Items, their history, and the stored pages that they came from."""
