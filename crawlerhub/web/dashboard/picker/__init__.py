"""The picker: building a rule by clicking on pages."""
