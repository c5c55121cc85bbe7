"""A run's seeding and ending, as steps that any process can take up where another left off."""
