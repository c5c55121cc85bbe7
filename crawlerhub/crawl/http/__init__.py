"""A download handler on bare asyncio, which costs a page far less than a general client."""
