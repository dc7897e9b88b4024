"""Research of a codebase for a task: its document, its verification, and the steps from start to approval."""
