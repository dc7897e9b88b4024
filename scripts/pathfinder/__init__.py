"""Pathfinder: research and memory in which every statement can be checked."""
