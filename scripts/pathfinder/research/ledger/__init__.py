"""Claims, evidence and holes: what they are, what they weigh, and their files."""
