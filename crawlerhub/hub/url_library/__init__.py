"""Every known URL, the queue of those to fetch, and how fast a host is asked."""
