"""Words and BM25 ranking, for any script."""
