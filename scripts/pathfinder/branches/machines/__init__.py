"""Run programs and handle files on this computer or on a remote, which is a machine reached by ssh."""
