"""One module for each verb. A module's `command` is found by the file's name."""
