"""Checking citations, snippets and signatures against source code."""
