"""Run programs and handle files on this computer or on an ssh host, through one interface."""
