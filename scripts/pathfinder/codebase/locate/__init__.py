"""The files that matter for a task, ranked from a cached index."""
