"""Proposes the fields of a page that is about one thing, such as a product or an article."""
