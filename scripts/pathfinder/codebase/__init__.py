"""The codebase job: map a project's code, and keep research about it true."""
