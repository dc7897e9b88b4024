"""Where a name is defined and used."""
