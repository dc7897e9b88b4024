"""A workspace joins a branch, its worktree and its terminal session. Open, attach, list and remove them."""
