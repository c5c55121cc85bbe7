"""A fleet of real processes on loopback, the site that it crawls, and the faults that hit it."""
