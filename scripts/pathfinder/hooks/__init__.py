"""Claude Code's hooks. Standard library only, and they always exit 0."""
