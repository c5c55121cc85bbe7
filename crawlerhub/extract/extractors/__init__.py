"""The built-in extractors, which turn a document into items."""
