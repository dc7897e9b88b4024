"""The parts of a page on which a checked text is read: selecting a statement shows its evidence."""
