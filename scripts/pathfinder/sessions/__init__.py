"""Research sessions: create, find, match, switch and remove them."""
