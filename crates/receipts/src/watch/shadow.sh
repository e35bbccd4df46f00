# shellcheck shell=bash disable=SC2015,SC2154,SC2329
# Bash or zsh reads this before a command that is to be watched. It keeps to what bash 3.2 has,
# and works under `set -eu`.

# Takes on the call that runs in the folder $1, unless this shell might give a shadow away. Its
# record is $2, or $3 in a sandbox, where $4 is not empty. The rest are the programs in its line.
__notary_take_on() {
  [ . -ef "$1" ] || return
  case $- in *[avx]*) return 1 ;; esac
  case ${SHELLOPTS-} in *posix* | *pipefail*) return 1 ;; esac
  # Calls that overlap and have the same line cannot be told apart, so each gets the statuses.
  [ -n "${__notary_records+set}" ] || __notary_are_plain "${@:5}" || return
  if [ -n "$4" ] || [ ! -w "${2%/*}" ]; then shift; fi
  # A resumed conversation may read its lines twice.
  case "${__notary_records[*]-}" in *"$2"*) ;; *) __notary_records+=("$2") ;; esac
}

# Whether none of these names is a function, which might look for a shadow or be lost under one.
__notary_are_plain() {
  while [ $# -gt 0 ]; do
    if typeset -f -- "$1" >/dev/null; then return 1; fi
    shift
  done
}

# Shadows the program $2. $1 is `piped` if its output goes into a pipe, and else `direct`.
__notary_shadow() {
  case $- in *a*) return 0 ;; esac
  eval "function $2 { __notary_run $1 $2 \"\$@\"; }"
}

# Steps aside, runs the program, records how it ended, and ends in the same way.
__notary_run() {
  unset -f -- "$2"
  if ! (__notary_can_start "$2"); then
    (__notary_complain "${functrace[2]-${BASH_LINENO[1]}}" "${@:2}")
  elif [ "$1" = piped ] && [ -n "${BASH_VERSION-}" ]; then
    # Bash does not announce that a signal has ended a part of a pipeline, but in here it would.
    { "${@:2}" 2>&9 9>&-; } 9>&2 2>/dev/null
  else
    "${@:2}"
  fi && set -- 0 "$@" || set -- $? "$@"
  __notary_record "$1" $(($# - 2)) "${@:3}" 2>/dev/null || :
  __notary_shadow "$2" "$3"
  return "$1"
}

__notary_record() {
  local __notary_file
  for __notary_file in "${__notary_records[@]}"; do printf '%s\0' "$@" >>"$__notary_file"; done
}

# Whether the program is there, and its interpreter if it names one. Run it in a subshell.
__notary_can_start() {
  __notary_file=$(command -v -- "$1") && [ -f "$__notary_file" ] && [ -x "$__notary_file" ] || return
  IFS=$' \t' read -r __notary_start _ 2>/dev/null <"$__notary_file" || return 0
  case $__notary_start in '#!/'*) [ -x "${__notary_start#??}" ] ;; esac
}

# The shell's complaint about a program that cannot start begins with the place of the call. This
# puts the place $1 in Claude's command for the place in this file. Run it in a subshell.
__notary_complain() {
  { __notary_text=$("${@:2}" 2>&1 >&9 9>&-); } 9>&1 && set -- "$1" 0 || set -- "$1" $?
  case $__notary_text in
    '') exit "$2" ;;
    __notary_complain:*) __notary_text=$1:${__notary_text#*:*:} ;;
    "${BASH_SOURCE-}":*)
      __notary_text=${__notary_text#"${BASH_SOURCE-}": }
      case ${__notary_text%%: *} in
        *' '[0-9]*) __notary_text="${__notary_text%% [0-9]*} $1: ${__notary_text#*: }" ;;
      esac
      __notary_text="$0: $__notary_text"
      ;;
  esac
  printf '%s\n' "$__notary_text" >&2
  exit "$2"
}
