"""Installing the plugin in Claude Code, removing it, and checking that all is well."""
