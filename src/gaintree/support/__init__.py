"""Plumbing that knows nothing of trees."""
