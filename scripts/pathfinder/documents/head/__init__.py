"""The title, authors, date and status that a document states in its first lines."""
