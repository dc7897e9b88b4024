"""Driving Claude Code: unattended runs, and installing the plugin."""
