fetch: {delay: 0, concurrency: 1, retries: 0}
retention: forever
archive: all
