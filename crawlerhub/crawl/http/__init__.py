"""A download handler on asyncio and llhttp, which costs a page far less than a general client."""
