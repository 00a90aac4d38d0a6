# Sourced by the scripts that run a command beside a private server. Gives them the folder $dir.
# shellcheck shell=bash
set -euo pipefail

fail() { echo "${0##*/}: $*" >&2; exit 2; }

[ $# -gt 0 ] || fail "usage: ${0##*/} COMMAND [ARGUMENT]..."

# Under /tmp, because the server's user must reach it and a socket's path must be short.
dir=$(mktemp -d "/tmp/enclos-${0##*/with-}.XXXXXX")
server_pid=
stop_server() { [ -z "$server_pid" ] || { kill -KILL "$server_pid" && wait "$server_pid"; }; }
trap 'stop_server >/dev/null 2>&1 || true; rm -rf "$dir"' EXIT
trap 'exit 130' INT TERM

# Runs a step in the server's folder, and shows its output only if it fails.
step() { (cd "$dir" && "$@") >"$dir/step.log" 2>&1 || { cat "$dir/step.log" >&2; fail "$* failed"; }; }

certificate() {
    step openssl req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 \
        -keyout "$1.key" -out "$1.crt" -subj "/CN=$1" "${@:2}"
    chmod 600 "$dir/$1.key"
}

make_certificates() {
    command -v openssl >/dev/null || fail "no openssl found; run: apt-get install openssl"
    local signed=(-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE)
    certificate ca
    certificate other-ca
    certificate localhost "${signed[@]}" -addext subjectAltName=DNS:localhost
    certificate certified "${signed[@]}"
}

# Runs the script's `launch` until its `is_ready` holds, and sets $port. No server here can pick a
# free port itself, and one that finds its port taken exits.
start_on_free_port() {
    for _ in 1 2 3 4 5; do
        port=$((20000 + RANDOM % 10000))
        launch >"$dir/server.log" 2>&1 &
        server_pid=$!
        for _ in {1..1200}; do
            sleep 0.1
            kill -0 "$server_pid" 2>/dev/null || continue 2
            is_ready >/dev/null 2>&1 && return
        done
        break
    done
    cat "$dir/server.log" >&2
    fail "the server did not start"
}
