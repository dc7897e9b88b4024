"""Find the corrections and repeated instructions among what the user typed. Nothing here is stored."""
