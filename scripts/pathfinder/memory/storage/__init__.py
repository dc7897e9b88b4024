"""Where memory is kept on disk. Hooks run this, so it uses the standard library only."""
