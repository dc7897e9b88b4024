"""Reading reStructuredText as a person sees it.

docutils takes about 30 ms for a typical file, which is too slow to index a large folder at the first search.
"""
