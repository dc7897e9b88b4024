"""A project's topology, health, test conventions and history."""
