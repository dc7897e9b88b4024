"""C++. It shares its headers with C, so `c.py` reads both."""

from dataclasses import replace

from pathfinder.languages import c

LANGUAGE = replace(c.LANGUAGE, name="cpp")
