"""The hub's database: its transactions, its schema and the types of its rows."""
