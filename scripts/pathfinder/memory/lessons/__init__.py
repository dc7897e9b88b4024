"""Lesson files: reading, wording, rebuilding and indexing them."""
