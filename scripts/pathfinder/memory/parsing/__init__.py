"""Read shell commands and error output. Hooks run this, so it uses the standard library only."""
