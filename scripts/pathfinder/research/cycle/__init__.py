"""The steps of a run: spawn, explore, audit and report."""
