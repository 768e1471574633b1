# shellcheck shell=sh
# JavaScript on Node.js, with the packages that the project has installed.

locate() {
    node -p '"NODE=" + process.execPath + "\nbind " + process.execPath'
}

build() {
    "$NODE" --check "$DRIVER" || return
    echo "profile Node.js $("$NODE" --version)"
    echo "NODE_PATH=. node ${DRIVER#/src/} <trigger" | repeat
}

run() {
    open_report
    NODE_PATH=/src observe "$NODE" --require /proof/probe.cjs "$DRIVER"
}

reach() {
    export REACH=1
    run
    grep -qx reached "$REPORT"
}
