"""The import graph: which file of a project depends on which."""
