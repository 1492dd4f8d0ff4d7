#!/bin/sh
# Written by `piton setup`. Runs the executable that the latest session started with.
program=
[ ! -r @POINTER@ ] || IFS= read -r program <@POINTER@
if [ -f "$program" ] && [ -x "$program" ]; then
    exec "$program" "$@"
fi
# A hook that fails blocks the tool on some hosts.
case ${1-} in hook | statusline | git-hook) exit 0 ;; esac
echo "Piton's executable has moved. Start a session in your host, and this finds it again." >&2
exit 127
