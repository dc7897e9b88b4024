"""A worktree and a terminal session for every branch: tmux and zellij, here and over ssh."""
