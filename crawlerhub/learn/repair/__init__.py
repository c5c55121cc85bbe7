"""Finding and fixing the parts of a rule that a redesign has broken."""
