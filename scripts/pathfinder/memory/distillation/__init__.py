"""From clusters to saved lessons: the scan, the decisions of a model, and the save."""
