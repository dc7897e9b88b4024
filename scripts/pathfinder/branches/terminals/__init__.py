"""Terminal sessions in tmux and zellij. They know nothing of git."""
