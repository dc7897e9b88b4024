"""The memory job: capture what went wrong, distil it into lessons, and recall them when they apply."""
