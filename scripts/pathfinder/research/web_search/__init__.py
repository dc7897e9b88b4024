"""What became of the workers' web searches."""
