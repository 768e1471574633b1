# shellcheck shell=sh
# Python, with the packages of the python3 that is first in PATH.

locate() {
    python3 -I -c '
import os, sys
print("PYTHON=" + sys.executable)
print("bind " + sys.executable)
print("bind " + os.path.realpath(sys.executable))
for prefix in sorted({sys.prefix, sys.base_prefix}):
    for part in ("bin", "lib", "lib64", "pyvenv.cfg"):
        print("bind " + os.path.join(prefix, part))
'
}

# Where imports are looked for: the root, src/, and the folder above the cited package.
import_path() {
    top=$(dirname "/src/$CITED")
    while [ -f "$top/__init__.py" ] && [ "$top" != /src ]; do
        top=$(dirname "$top")
    done
    echo "/src:/src/src:$top"
}

build() {
    "$PYTHON" -I -m ast "$DRIVER" >/dev/null || return
    echo "profile $("$PYTHON" --version)"
    echo "PYTHONPATH=$(quote "$(import_path | sed -E 's,(^|:)/src,\1.,g')")python3 ${DRIVER#/src/} <trigger" | repeat
}

run() {
    open_report
    PYTHONPATH=$(import_path) PYTHONHASHSEED=0 observe "$PYTHON" -B /proof/probe.py "$@"
}

reach() {
    run --reach
    grep -qx reached "$REPORT"
}
