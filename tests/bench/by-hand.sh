#!/usr/bin/env bash
# The peer of `locklab run`: getting a throw-away server by hand, as its manual says to. It runs
# no statement, so it is a lower bound for any tool that needs such a server.
# usage: by-hand.sh ENGINE BINDIR
set -euo pipefail
engine=$1 bindir=$2
if [ "$(id -u)" -eq 0 ]; then
    exec setpriv --reuid nobody --regid nogroup --clear-groups bash -s "$@" <"$0"
fi

export TMPDIR=/tmp
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

wait_for_log() {
    until grep -qs "$1" log; do
        kill -0 "$server"
        sleep 0.005
    done
}

options=(--no-defaults --datadir="$folder/data")
serving=(--socket="$folder/socket" --skip-networking)
case $engine in
postgres)
    "$bindir/initdb" -D data >/dev/null 2>&1
    "$bindir/postgres" -D data -k "$folder" -h '' 2>log &
    ;;
mysql)
    "$bindir/mysqld" "${options[@]}" --initialize-insecure 2>/dev/null
    "$bindir/mysqld" "${options[@]}" "${serving[@]}" --mysqlx=OFF 2>log &
    ;;
mariadb)
    PATH=$bindir:$bindir/../bin:$PATH mariadb-install-db "${options[@]}" >/dev/null 2>&1
    "$bindir/mariadbd" "${options[@]}" "${serving[@]}" 2>log &
    ;;
esac
server=$!
wait_for_log 'ready .* connections'
if [ "$engine" = postgres ]; then kill -QUIT "$server"; else kill -KILL "$server"; fi
wait "$server" 2>/dev/null || true
