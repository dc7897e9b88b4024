#!/bin/sh
set -eu
mkdir notes
cat >notes/manual.md <<'TEXT'
# Heron 4 manual

Heron allows one writer at a time. A second writer waits for up to 30 seconds and then fails.
Readers never wait, except during a checkpoint.
TEXT
