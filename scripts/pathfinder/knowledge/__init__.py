"""What joins the jobs: search, checks and reuse across sessions, code findings and lessons."""
