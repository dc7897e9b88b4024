"""research.md as a value: its sections, findings and edits. Nothing here reads the project."""
