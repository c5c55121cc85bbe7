"""Finding the requests that a page leads to."""
