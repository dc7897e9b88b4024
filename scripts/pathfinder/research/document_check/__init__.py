"""Checking someone else's document against its own sources, in a session of the kind "verify"."""
