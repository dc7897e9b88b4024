"""Listing the files under a folder as git would, and reading their text."""
