"""The answer as a text under check: what code can flag in it, and the verdict on each of its sentences."""
