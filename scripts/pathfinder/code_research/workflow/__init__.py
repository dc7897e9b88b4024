"""The steps of a research: start, finish, review, approval and the exit gate."""
