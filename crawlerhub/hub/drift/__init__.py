"""Notices that a run gave much less than its rule expects, or than earlier runs did."""
