"""What every layer needs. Standard library only, and no pathlib, typing or dataclasses: hooks import it."""
