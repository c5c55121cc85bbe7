"""What the database knows of rule files: their folders, their copies and their moves."""
