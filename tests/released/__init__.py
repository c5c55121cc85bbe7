"""What has been released keeps working: its databases, its API, its imports and its worker."""
