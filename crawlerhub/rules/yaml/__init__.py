"""Reading and writing the YAML or JSON of a rule file."""
