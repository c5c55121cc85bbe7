"""The schema.org objects that a page describes, in JSON-LD, microdata or RDFa."""
