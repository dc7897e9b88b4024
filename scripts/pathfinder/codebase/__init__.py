"""Analysis of a project's code without a model: its import graph, its survey, and the files for a task."""
