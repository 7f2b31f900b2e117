#!/bin/sh
# Runs a link command so that the result keeps its relocations, which lets `benchrun compare` move its
# functions. Some linkers fail on that beside other options, such as -s; the command then runs as it was given.
if messages=$("$@" -Wl,--emit-relocs 2>&1); then
  [ -z "$messages" ] || printf '%s\n' "$messages" >&2
else
  exec "$@"
fi
