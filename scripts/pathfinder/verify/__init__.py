"""Checking statements against their sources. Nothing here knows of sessions or ledgers."""
