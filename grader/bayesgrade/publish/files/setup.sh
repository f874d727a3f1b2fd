#!/bin/sh
# Gradescope runs this once, as root, to build the autograder's image.
set -eu
source=$(cd "$(dirname "$0")" && pwd)
umask 022

# It has to be a Python that an ordinary user can run, so not one in root's home.
find_python() {
    for python in /usr/bin/python3.13 /usr/bin/python3.12 /usr/bin/python3.11; do
        if "$python" -c "import ensurepip" 2>/dev/null; then return 0; fi
    done
    return 1
}
if ! find_python || ! ldconfig -p | grep -q libseccomp; then
    export DEBIAN_FRONTEND=noninteractive
    apt-get update
    apt-get install -y libseccomp2 python3-venv
    find_python || apt-get install -y python3.11-venv
    find_python
fi

"$python" -m venv "$source/../venv"
"$source/../venv/bin/pip" install --quiet "$source/checker"
