"""What the cited code looked like when a research was completed, and how it has changed since."""
