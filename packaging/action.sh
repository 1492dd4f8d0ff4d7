#!/usr/bin/env bash
# The steps of action.yml. Each is a process of its own, so that no parent of a test holds the token.
set -euo pipefail

home=$RUNNER_TEMP/piton-action

# Messages quote no input, so they need no escaping.
fail() {
    echo "::error title=Piton::$1"
    exit 2
}

platform() {
    case $RUNNER_OS/$RUNNER_ARCH in
    Linux/X64) echo linux-x86_64 ;;
    Linux/ARM64) echo linux-aarch64 ;;
    macOS/X64) echo macos-x86_64 ;;
    macOS/ARM64) echo macos-aarch64 ;;
    *) return 1 ;;
    esac
}

download() {
    curl --fail --silent --show-error --location --globoff --retry 3 --max-time 300 \
        --proto =https,file --proto-redir =https --output "$home/$2" --url "${1%/}/$2" ||
        fail "Could not download $2. Use the action at the tag of a release."
}

sum_of() {
    if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$1" | cut -d ' ' -f 1
}

install() {
    local version name from wanted
    rm -rf "$home"
    mkdir -m 700 "$home"
    version=$(awk -F '"' '/^version = / { print $2; exit }' "$GITHUB_ACTION_PATH/Cargo.toml")
    name=piton-$version-$(platform) || fail "The action runs on Linux and macOS, on x86-64 and arm64."
    [[ -n $INPUT_ARCHIVES$INPUT_REPOSITORY ]] || fail "A local copy of the action needs the input 'archives'."
    from=${INPUT_ARCHIVES:-$GITHUB_SERVER_URL/$INPUT_REPOSITORY/releases/download/v$version}
    download "$from" "$name.tar.gz"
    wanted=$(tr A-F a-f <<<"$INPUT_SHA256")
    if [[ -z $wanted ]]; then
        download "$from" SHA256SUMS
        wanted=$(tr -d '\r' <"$home/SHA256SUMS" | awk -v file="$name.tar.gz" '$2 == file { print $1 }')
    fi
    [[ -n $wanted && $(sum_of "$home/$name.tar.gz") == "$wanted" ]] ||
        fail "$name.tar.gz does not have the expected SHA-256 sum, so it was not unpacked."
    tar -xzf "$home/$name.tar.gz" -C "$home" --strip-components 1 "$name/piton"
}

# Sets `base`.
enter_project() {
    base=${INPUT_BASE#refs/heads/}
    [[ -n $base ]] || fail "This event has no base branch. Run on pull_request, or set the input 'base'."
    git check-ref-format "refs/heads/$base" || fail "The input 'base' is not a branch's name."
    { cd -- "$INPUT_DIRECTORY" && git rev-parse --git-dir; } &>/dev/null ||
        fail "There is no repository here. Run actions/checkout first, and check the input 'directory'."
}

history() {
    local options=(--quiet --no-tags --no-recurse-submodules) header
    enter_project
    [[ $(git rev-parse --is-shallow-repository) == false ]] || options+=(--unshallow)
    if [[ -n $INPUT_TOKEN ]]; then
        header="Authorization: Basic $(printf 'x-access-token:%s' "$INPUT_TOKEN" | base64 | tr -d '\n')"
        # The empty value drops a header that the checkout left, since GitHub refuses two.
        export GIT_CONFIG_COUNT=2 GIT_CONFIG_VALUE_0='' GIT_CONFIG_VALUE_1=$header
        export GIT_CONFIG_KEY_{0,1}="http.$GITHUB_SERVER_URL/.extraheader"
    fi
    GIT_TERMINAL_PROMPT=0 git fetch "${options[@]}" origin "+refs/heads/$base:refs/remotes/origin/$base" ||
        fail "Could not fetch the base branch. The job needs the permission 'contents: read'."
}

check() {
    local without=() name entry
    enter_project
    # Approvals are kept in a folder that goes with the job. Other tools still find their settings.
    mkdir -p "$home/config/piton"
    echo 'approvals = "off"' >"$home/config/piton/config.toml"
    shopt -s nullglob dotglob nocasematch
    for entry in "${XDG_CONFIG_HOME:-$HOME/.config}"/*; do
        [[ ${entry##*/} == piton ]] || ln -s "$entry" "$home/config/"
    done
    # Bash passes on, and cannot list, a name with a hyphen in it.
    while IFS= read -r name; do
        case $name in
        # Piton takes this one out itself.
        GITHUB_STEP_SUMMARY) ;;
        GITHUB_* | ACTIONS_* | INPUT_* | *TOKEN | *TOKEN_* | *_PAT) without+=(-u "$name") ;;
        esac
    done < <(awk 'BEGIN { for (name in ENVIRON) print name }')
    exec env "${without[@]}" XDG_CONFIG_HOME="$home/config" XDG_STATE_HOME="$home/state" \
        "$home/piton" check --base "origin/$base" --format github </dev/null
}

case $GITHUB_EVENT_NAME in
pull_request_target | workflow_run)
    fail "$GITHUB_EVENT_NAME would run a pull request's code with the repository's secrets. Use pull_request."
    ;;
esac
case $1 in
install) install ;;
history) history ;;
check) check ;;
esac
