"""Files that are data to a rule: PDFs, workbooks and calendars."""
