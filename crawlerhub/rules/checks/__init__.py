"""Finding the mistakes in a rule that its schema does not show."""
