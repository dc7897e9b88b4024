"""Sources: fetch or open them, keep their text, find quotations in it, and tell works apart."""
