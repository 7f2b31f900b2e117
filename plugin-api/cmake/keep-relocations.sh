#!/bin/sh
# Runs a compiler's command. If that links, the result keeps its relocations, which lets `benchrun compare` move
# its functions. Some linkers fail on that beside other options, such as -s; the command then runs as it was given.
option=-Wl,--emit-relocs
links=false
for word; do
  case $word in
    -c | -S | -E | -M | -MM | -r | - | -fsyntax-only) exec "$@" ;;
    -o* | @*) links=true ;;
    # These two start the data wherever the code ends, so that any edit would move every variable.
    -fuse-ld=lld | -fuse-ld=mold) option=-Wl,--emit-relocs,-z,separate-loadable-segments ;;
    -fuse-ld=*) option=-Wl,--emit-relocs ;;
  esac
done

if $links && { errors=$("$@" "$option" 2>&1 >&9 9>&-); } 9>&1; then
  [ -z "$errors" ] || printf '%s\n' "$errors" >&2
else
  exec "$@"
fi
