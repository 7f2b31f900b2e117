#!/bin/sh
# compile.sh [--through=WORD...] COMPILER ARGUMENT...
# Every compiler of every build system runs through this, so it is the one place that adds flags. Flags in the
# environment would not do: a Makefile may ignore them, or take them in the place of its own.
#
# The words of --through are the project's own launcher. In the build of a revision, $BENCHRUN_TREE holds its
# sources and its build folder.
[ -z "$BENCHRUN_COMPILING" ] || exec "$@"
export BENCHRUN_COMPILING=1
drop_in=${0%/*}
prefix=${drop_in%/*/*/*}
keep_relocations=$prefix/share/cmake/benchrun/keep-relocations.sh
tree=$BENCHRUN_TREE

# The launcher's words are kept one to a variable. CC="ccache gcc" brings one too.
launcher=
count=0
while :; do
  case $1 in
    --through=* | *ccache) ;;
    *) case ${2:--} in [-@]* | *.*) break ;; esac ;;
  esac
  word=${1#--through=}
  shift
  case ${BENCHRUN_NOTES:+/$word} in */ccache | */sccache) continue ;; esac
  count=$((count + 1))
  eval "launcher$count=\$word"
  launcher="$launcher \"\$launcher$count\""
done
compiler=$1
shift

step=query
for word; do
  case $word in
    -c) step=compile ;;
    -S | -E | -M | -MM | -fsyntax-only)
      step=inspect
      break
      ;;
    -o*) [ "$step" = compile ] || step='link' ;;
  esac
done

cd -P . || exit
case $PWD in
  */CMakeFiles/CMakeScratch/* | */CMakeFiles/CMakeTmp*) is_trial=true tree= ;;
  *) is_trial=false ;;
esac

# A build can put a path into the user's checkout together, as from $HOME. The host refuses those to sources.
if [ -n "$tree" ]; then
  for word; do
    case $word in
      *"$tree"* | -f*-prefix-map=*) ;;
      *"$BENCHRUN_CHECKOUT"*) printf '%s\n' "$word" >>"$BENCHRUN_NOTES/checkout" ;;
    esac
  done
fi

# Ours come first, so that the project's own flags win. -g1 gives the lines for --explain.
[ "$step" = query ] || set -- "-I$drop_in/include" "-DBENCHRUN_RUNNER_PATH=\"$prefix/bin/benchrun\"" "$@"
if [ "$step" = compile ] || [ "$step" = link ]; then
  $is_trial || set -- -g1 "$@"
  [ -z "$tree" ] || set -- "-fdebug-prefix-map=$tree=/benchrun-revision" \
    "-fmacro-prefix-map=$tree=$BENCHRUN_TREE_ALIAS" -idirafter "$BENCHRUN_TREE_ANCHOR" "$@"
fi

# Sets `folder` to that of a shared library in the tree which this word of a link names.
folder_of_library() {
  case $previous$word in
    -L*)
      folder=${word#-L}
      for name in $libraries; do
        [ ! -e "$folder/$name" ] || return 0
      done
      return 1
      ;;
    -*) return 1 ;;
    *.so | *.so.*) [ -f "$word" ] && folder=$(dirname "$word") ;;
    *) return 1 ;;
  esac
}

# A Makefile seldom says where its libraries are. The loader looks at an RPATH before it looks anywhere else,
# so a program gets the ones that it was linked to, whatever is installed or on LD_LIBRARY_PATH.
if [ "$step" = link ] && [ -n "$tree" ]; then
  : >"$BENCHRUN_NOTES/linked"
  libraries='' found='' previous=
  for word; do
    case $word in
      -l:*) libraries="$libraries ${word#-l:}" ;;
      -l?*) libraries="$libraries lib${word#-l}.so" ;;
    esac
  done
  for word; do
    if folder_of_library && folder=$(CDPATH='' cd -P "$folder" && pwd); then
      case "$folder $* " in
        *-rpath*[,:=]"$folder"[:\ ]* | *" -static "* | *" -static-pie "*) ;;
        "$tree"/*) found=$found:$folder ;;
      esac
    fi
    case $word in -L | -o) previous=$word ;; *) previous= ;; esac
  done
  # A path of the project's own that stays within the tree may choose another library than it links.
  case "${found:+$*}" in
    '') ;;
    *-rpath*ORIGIN* | *-rpath[,=]"$tree"/*) set -- "$@" -Xlinker "-rpath=${found#:}" ;;
    *) set -- -Xlinker "-rpath=${found#:}" "$@" ;;
  esac
  set -- "$@" -Wl,--disable-new-dtags
fi

case $step in
  link)
    # The stand-in calls dlopen, which glibc kept in a library of its own before 2.34.
    case " $* " in *" -lbenchmark"*) set -- "$@" -ldl ;; esac
    set -- "-L$drop_in/lib" "$@"
    ;;
  compile)
    # shellcheck source=runner/build/drop-in/ccache/compile.sh
    [ -n "$launcher" ] || [ -z "$BENCHRUN_OBJECTS" ] || . "$drop_in/ccache/compile.sh"
    ;;
  *) eval "exec $launcher \"\$compiler\" \"\$@\"" ;;
esac
eval "exec /bin/sh \"\$keep_relocations\" $launcher \"\$compiler\" \"\$@\""
