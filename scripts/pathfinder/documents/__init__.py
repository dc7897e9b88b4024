"""Opening a file or a web address as a document, and storing its text."""
