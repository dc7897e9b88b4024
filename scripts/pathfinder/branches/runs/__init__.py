"""Detached runs: research that goes on in a terminal session after its caller has left."""
