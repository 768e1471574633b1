# shellcheck shell=sh
# Go. The driver is a package inside the module, so that it may import internal ones.

locate() {
    command -v objdump >/dev/null || return
    export GOTOOLCHAIN=local
    root=$(go env GOROOT) && modules=$(go env GOMODCACHE) || return
    grep -qs SetCrashOutput "$root/src/runtime/debug/stack.go" || return
    echo "TOOLS=$root/bin"
    echo "GOMODCACHE=$modules"
    printf 'bind %s\n' "$root" "$modules"
}

# A command cannot be imported, so its files are built beside the driver, under their own names.
add_command() {
    for file in $(cd "$1" && go list -f '{{join .GoFiles " "}}'); do
        { echo "//line $1/$file:1" && sed 's/^func main()/func project_main()/' "$1/$file"; } >"/work/$file.in"
        printf ', "%s/%s": "/work/%s.in"' "$package" "$file" "$file"
    done
}

build() {
    export GOCACHE=/cache GOTOOLCHAIN=local GOPROXY=off GOFLAGS=-buildvcs=false GOMAXPROCS=4 CGO_ENABLED=0
    package=$(dirname "$DRIVER")
    cd "$package" || return
    [ -f ../go.mod ] || export GO111MODULE=off
    {
        printf '{"Replace": {"%s/0_probe.go": "/proof/probe.go"' "$package"
        if grep -q '^package main\b' "/src/$CITED"; then
            add_command "$(dirname "/src/$CITED")"
        fi
        echo '}}'
    } >/work/overlay.json
    cited=$(dirname "/src/$CITED")
    go build -overlay /work/overlay.json -gcflags='-N -l' -gcflags="$(go list -e "$cited")=-N -l" \
        -ldflags=-compressdwarf=false -o /work/driver . >&2 || return
    plant_traps
    echo "profile $(go env GOVERSION), without cgo"
    echo "repeat go run -C '.${package#/src}' . <trigger"
}

run() {
    export GOMAXPROCS=2
    observe /work/driver
}

# The runtime catches the breakpoint, and reports it.
reach() {
    export GOMAXPROCS=2
    ! observe /work/trapped && grep -qE '^SIG(TRAP|ILL)' "$REPORT/log"
}
