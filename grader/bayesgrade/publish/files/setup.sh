#!/bin/sh
# Gradescope runs this once, as root, to build the autograder's image. It installs the versions of
# Python and of the libraries that the bundle was written with, so that the marks are the same.
set -eu
source=$(cd "$(dirname "$0")" && pwd)
root=$(dirname "$source")
umask 022

# It has to be a Python that an ordinary user can run, so not one in root's home.
python=/usr/bin/python@python@
is_usable() {
    "$python" -c "import ensurepip, sys; assert sys.version_info[3] == 'final'" 2>/dev/null
}
if ! is_usable || ! ldconfig -p | grep -q libseccomp; then
    export DEBIAN_FRONTEND=noninteractive
    apt-get update
    apt-get install -y libseccomp2 python3-venv
fi
# Ubuntu 22.04 has only Python 3.10 and a release candidate of 3.11, so there uv fetches one.
if ! is_usable; then
    python3 -m venv "$root/uv"
    "$root/uv/bin/pip" install --quiet "uv>=0.8"
    export UV_PYTHON_INSTALL_DIR="$root/python"
    "$root/uv/bin/uv" python install --no-bin @python@
    python=$("$root/uv/bin/uv" python find --managed-python --no-project @python@)
fi

"$python" -m venv "$root/venv"
"$root/venv/bin/pip" install --quiet --constraint "$source/versions.txt" "$source/checker"
