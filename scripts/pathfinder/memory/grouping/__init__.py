"""From raw observations to clusters: by error, sequence, area and keyword."""
