#!/bin/sh
# Runs the piton executable: the one beside this file that fits the machine, else one on PATH.
# It starts on every tool call, so on Linux it forks nothing.

case $0 in
*/*) here=${0%/*} ;;
*) here=. ;;
esac
PITON_LAUNCHER=$here/piton
export PITON_LAUNCHER

# Qwen Code and Copilot CLI can load Claude's bundle, and may drop its hooks' arguments. Only their
# hooks have these variables.
if [ $# = 0 ] || [ "${1-} ${2-}" = "hook claude" ]; then
    if [ -n "${QWEN_PROJECT_DIR-}" ]; then
        set -- hook qwen
    elif [ -n "${COPILOT_PLUGIN_ROOT-}" ]; then
        set -- hook copilot
    fi
fi

if [ -r /proc/sys/kernel/arch ]; then
    read -r arch </proc/sys/kernel/arch
    platform="Linux $arch"
else
    platform=$(uname -sm)
fi
case $platform in
"Darwin arm64") bundled=piton-macos-aarch64 ;;
Darwin*) bundled=piton-macos-${platform##* } ;;
Linux*) bundled=piton-linux-${platform##* } ;;
*) bundled=piton.exe ;;
esac
# Some archives and installers drop the exec bits.
if [ -f "$here/$bundled" ] && ! { [ -x "$here/$bundled" ] && [ -x "$here/piton" ]; }; then
    chmod +x "$here/$bundled" "$here/piton" 2>/dev/null
fi
if [ -x "$here/$bundled" ]; then
    exec "$here/$bundled" "$@"
fi

# A launcher puts its own folder on the agent's PATH, and a relative entry is the project's to
# fill. Neither holds the executable.
rest=$PATH:
while [ -n "$rest" ]; do
    dir=${rest%%:*}
    rest=${rest#*:}
    case ${dir%/} in
    */libexec) ;;
    /*) if [ -f "$dir/piton" ] && [ -x "$dir/piton" ]; then exec "$dir/piton" "$@"; fi ;;
    esac
done

missing="Piton is switched off: this copy has no executable for $platform, and there is no piton on PATH."
# `build-targets package` and `release` fill in the next line, where they know the address.
repository=
if [ -n "$repository" ]; then
    remedy="Install the plugin from the marketplace $repository#release, or run 'cargo install --git $repository --locked --no-default-features'. Then start a new session."
else
    remedy="Install the plugin from the release branch of its repository, or run 'cargo install --path . --locked --no-default-features' in a clone. Then start a new session."
fi
if [ -f "$here/$bundled" ]; then
    missing="Piton is switched off: libexec/$bundled in its plugin folder is not executable, and cannot be made so."
    remedy="Run chmod +x on the files there, or install it on a disk that is not mounted noexec. Then start a new session."
fi
if [ "${1-}" != hook ]; then
    echo "$missing $remedy" >&2
    exit 127
fi

# A failing hook blocks the tool on some hosts, so say it once, at session start, and succeed.
case "$* $(cat)" in
"hook copilot "*'"SessionStart"'*) printf '{"type":"progress","message":"%s %s"}\n' "$missing" "$remedy" ;;
*'"'[Ss]'essionStart"'*) printf '{"systemMessage":"%s %s"}\n' "$missing" "$remedy" ;;
esac
