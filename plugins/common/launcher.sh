#!/bin/sh
# Runs the mod that this file is named after: from NOTARY_BIN_DIR, else the binary that came with
# the plugin, else one that it builds, once and in the background, from the plugin's source.
# Windows never comes here: the client starts the `.exe` that a release puts beside this file.
#
# Edit plugins/common/launcher.sh, then run `cargo xtask sync` to copy it into each plugin.
#
# shellcheck disable=SC3013,SC3028 # Every sh has -nt, -ot and -ef, and bash's variables are optional.

# Every hook passes through here, so nothing forks on the way to a binary that is ready.

if [ -L "$0" ] || [ "${0#/}" = "$0" ]; then
  exec "$(readlink -f "$0")" "$@"
fi
mod=${0##*/}
plugin=${0%/*/*}

if [ -n "${NOTARY_BIN_DIR-}" ] && [ -x "$NOTARY_BIN_DIR/$mod" ]; then
  exec "$NOTARY_BIN_DIR/$mod" "$@"
fi

if [ -n "${BASH_VERSION-}" ]; then
  # Such as `x86_64-pc-linux-gnu`. HOSTTYPE and OSTYPE may be tcsh's, which spells them otherwise.
  # Other shells must not parse the array.
  eval 'os=${BASH_VERSINFO[5]}'
  # shellcheck disable=SC2154
  arch=${os%%-*}
elif [ -r /proc/sys/kernel/arch ]; then
  os=linux && read -r arch </proc/sys/kernel/arch
else
  os=$(uname -s) arch=$(uname -m)
fi
[ "$arch" = arm64 ] && arch=aarch64
case $os in
  *[Ll]inux*) os=linux ;;
  *[Dd]arwin*) os=macos ;;
esac
platform=$os-$arch

source=$plugin/source
# This is CLAUDE_PLUGIN_DATA, which only hooks are told of. An uninstall removes it.
data=${CLAUDE_CONFIG_DIR:-$HOME/.claude}/plugins/data/$mod-notary
# The client names an installed plugin's folder after its version.
build=$data/$platform-${plugin##*/}

# A quick look at times, which spares most runs the checksum. `stamp` has the time of the lockfile,
# which changes with every version, and which an unpacked archive can set back.
is_untouched_since_build() {
  [ "$build/plugin" -ef "$plugin" ] || return
  [ "$build/stamp" -nt "$source/Cargo.lock" ] || [ "$build/stamp" -ot "$source/Cargo.lock" ] && return 1
  # Only a checkout, which the client runs in place, changes within a version. Git replaces the
  # files that it updates, so their folders tell.
  [ -L "$source/crates" ] || return 0
  for folder in "$build"/folders/*; do
    [ "$build/checksum" -nt "$folder" ] || return
  done
}

# Notes what `is_untouched_since_build` compares.
note_source() {
  ln -sfn "$plugin" "$build/plugin"
  touch -r "$source/Cargo.lock" "$build/stamp"
  rm -rf "$build/folders" && mkdir "$build/folders"
  count=0
  find -L "$source/crates/notary-core" "$source/crates/$mod" -type d | while read -r folder; do
    count=$((count + 1))
    ln -sfn "$folder" "$build/folders/$count"
  done
}

source_checksum() (
  cd "$source" && find -L Cargo.* crates/notary-core "crates/$mod" -type f -exec cksum {} + |
    LC_ALL=C sort | cksum
)

if [ -z "${NOTARY_BIN_DIR-}" ]; then
  [ -x "$plugin/libexec/$platform/$mod" ] && exec "$plugin/libexec/$platform/$mod" "$@"
  if [ -x "$build/$mod" ] && [ "${1-}" != --build-from-source ]; then
    is_untouched_since_build && exec "$build/$mod" "$@"
    if [ "$(source_checksum)" = "$(cat "$build/checksum")" ]; then
      { note_source; touch "$build/checksum"; } 2>/dev/null
      exec "$build/$mod" "$@"
    fi
  fi
fi

# From here on there is no binary to run.

# A client that was started from a desktop icon lacks what rustup adds to a shell's PATH.
PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin

# The lock is a link to the builder's process id. After a restart that id can be another's, so an
# old lock counts for nothing.
is_building() {
  kill -0 "$(readlink "$build/lock")" 2>/dev/null && [ -n "$(find "$build/lock" -mmin -60)" ]
}

build_from_source() {
  ln -s $$ "$build/lock" 2>/dev/null || return
  # Not in the user's project, whose cargo configuration and toolchain would apply.
  cd "$build" && mkdir -p work || return
  exec >build.log 2>&1
  source_checksum >work/checksum
  if [ -x "$mod" ] && [ "$(cat checksum)" = "$(cat work/checksum)" ]; then
    : # Another builder finished just now.
  elif rm -f "$mod" && note_source && nice cargo install --locked --force --root work \
    --path "$source/crates/$mod" --target-dir "${CARGO_TARGET_DIR:-$build/work/target}"; then
    mv work/checksum "work/bin/$mod" .
    remove_builds_of_removed_plugins
  else
    : >failed
  fi
  rm -rf work lock
}

# A conversation that began before an update still runs the old version, so its build stays for as
# long as the client keeps its folder.
remove_builds_of_removed_plugins() {
  for link in "$data/$platform"-*/plugin; do
    [ -e "$link" ] || rm -rf "${link%/*}"
  done
  rm -rf "$data/told"
}

# In a session or process group of its own, so that it outlives the client.
start_build() {
  is_building && return
  [ -L "$build/lock" ] && ! is_building && rm -f "$build/lock"
  if command -v setsid; then
    setsid "$0" --build-from-source &
  else
    (set -m && nohup "$0" --build-from-source &)
  fi
} </dev/null >/dev/null 2>&1

# Starts a build if one is due, and sets `state` and `message`. Given `retry`, a build that failed
# is due again.
diagnose() {
  state=missing
  ready_made='or install a release with ready binaries'
  if [ -n "${NOTARY_BIN_DIR-}" ]; then
    message="$mod is not in NOTARY_BIN_DIR ($NOTARY_BIN_DIR). Build it there, or unset the variable."
  elif [ ! -d "$source/crates/$mod" ]; then
    message="$mod has no binary for $platform and no source. Install a release with ready binaries."
  elif ! command -v cargo >/dev/null; then
    message="$mod needs Rust for its first build. Install it from https://rustup.rs, $ready_made."
  elif [ -z "${CC-}" ] && ! command -v cc >/dev/null; then
    message="$mod needs a C compiler (cc) for its first build. Install one, $ready_made."
  elif ! mkdir -p "$build" 2>/dev/null || [ ! -w "$build" ]; then
    message="$mod cannot be built, because $build is not writable. Make it so, $ready_made."
  elif [ -e "$build/failed" ]; then
    state=failed
    cause=$(sed -n '/^error/{p;q;}' "$build/build.log")
    message="$mod could not be built (${cause:-cargo stopped}). The log is $build/build.log."
    if [ "${1-}" = retry ]; then
      rm -f "$build/failed" && start_build
      message="$message It is trying again now. If that fails too, mend the cause, $ready_made."
    else
      message="$message Mend the cause and start a new conversation, $ready_made."
    fi
  else
    state=building
    start_build
    message="$mod is being set up, and starts by itself when its first build ends in a few minutes."
  fi
}

# Tells the user once in each conversation, and once more if a build then fails.
answer_hook() {
  input=$(cat)
  told=$data/told/${CLAUDE_CODE_SESSION_ID-}
  if [ -d "$told" ]; then
    diagnose
  else
    diagnose retry
    find "$data/told" -mindepth 1 -maxdepth 1 -mtime +7 -exec rm -rf {} + 2>/dev/null
  fi
  if mkdir -p "$told" 2>/dev/null; then
    mkdir "$told/$state" 2>/dev/null || return
    [ "$state" = failed ] && mkdir -p "$told/building"
  else
    case $input in *'"SessionStart"'*) ;; *) return ;; esac
  fi
  json=$(printf %s "$message" | tr -d '\000-\037' | sed 's/["\\]/\\&/g')
  printf '{"systemMessage":"%s"}\n' "$json"
}

# Other agents drop a hook's arguments, and would take exit code 2 as a denial.
is_another_agents_hook() {
  [ ! -t 0 ] && case $(cat) in *'{'*) ;; *) false ;; esac
}

case ${1-} in
  --build-from-source) build_from_source ;;
  hook) answer_hook; exit 0 ;;
  '') is_another_agents_hook && exit 0; diagnose; printf '%s\n' "$message" >&2; exit 2 ;;
  doctor) diagnose retry; printf '%s\n' "$message"; exit 1 ;;
  *) diagnose; printf '%s\n' "$message" >&2; exit 2 ;;
esac
