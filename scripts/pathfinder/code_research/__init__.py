"""Research of a codebase for a task: the document, its proof, and the steps from start to approval."""
