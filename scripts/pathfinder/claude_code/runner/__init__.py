"""Unattended research: a fresh `claude -p` for each step."""
