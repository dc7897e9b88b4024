"""Joining two versions of one session, as a git merge leaves them."""
