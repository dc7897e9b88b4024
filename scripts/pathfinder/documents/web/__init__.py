"""Downloading documents safely, and linking back into them."""
