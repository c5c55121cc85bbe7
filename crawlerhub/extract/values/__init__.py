"""Reading one value from a document: select, read, clean and convert."""
