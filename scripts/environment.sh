# Sourced by the other scripts: `install NAME...` makes .venv hold requirements/NAME.txt.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
venv="$root/.venv"

find_python() {
    for candidate in ${PYTHON:-} python3 python3.11 python3.12 python3.13 python3.14 python; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    echo "Handrail needs Python 3.11 or later. Install it, or set PYTHON to its path." >&2
    return 1
}

install() {
    if ! "$venv/bin/python" -m pip --version >/dev/null 2>&1; then
        python=$(find_python)
        "$python" -m venv --clear "$venv"
    fi
    for name in "$@"; do
        # The checkout's path is in the stamp because the install points at it.
        stamp=$({ echo "$root"; cat "$root/requirements/$name.txt" "$root/pyproject.toml"; } | cksum)
        [ "$(cat "$venv/$name.stamp" 2>/dev/null)" = "$stamp" ] && continue
        echo "Installing requirements/$name.txt into .venv (once)..." >&2
        "$venv/bin/python" -m pip install --quiet --disable-pip-version-check \
            --requirement "$root/requirements/$name.txt" --editable "$root" >&2
        echo "$stamp" >"$venv/$name.stamp"
    done
}
