"""What a session may read, and reading it."""
