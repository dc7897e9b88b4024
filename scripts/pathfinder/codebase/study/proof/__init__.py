"""What the source says about a document: whether it is true now, and whether it stays true."""
