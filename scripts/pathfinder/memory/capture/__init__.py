"""From transcripts to raw observations. Hooks run this, so it uses the standard library only."""
