#!/bin/sh
# -I keeps any other Python's packages, and files in the current folder, from being imported.
here="$(dirname "$(readlink -f "$0")")"
exec "$here/python/bin/python3" -I -m slgui "$@"
