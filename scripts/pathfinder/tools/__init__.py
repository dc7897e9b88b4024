"""The model's tools: one table, served over MCP and by `pathfinder call`."""
