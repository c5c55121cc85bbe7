"""The records that every call starts from: rule versions, datasets and runs."""
