"""The import graph: which file depends on which, in six languages."""
