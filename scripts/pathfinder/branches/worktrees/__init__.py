"""Git worktrees on any machine, and the files, commits and research in them. They know no terminals."""
