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

RENAME_MAIN='s/^func main()/func project_main()/'

# A command cannot be imported, so its files are built beside the driver, under their own names.
write_overlay() {
    printf '{"Replace": {"%s/0_probe.go": "/proof/probe.go"' "$package"
    for file in $command_files; do
        { echo "//line $folder/$file:1" && sed "$RENAME_MAIN" "$folder/$file"; } >"/work/$file.in"
        printf ', "%s/%s": "/work/%s.in"' "$package" "$file" "$file"
    done
    echo '}}'
}

build() {
    export GOCACHE=/cache GOTOOLCHAIN=local GOPROXY=off GOFLAGS=-buildvcs=false GOMAXPROCS=4 CGO_ENABLED=0
    package=$(dirname "$DRIVER")
    cd "$package" || return
    [ -f ../go.mod ] || export GO111MODULE=off
    folder=$(dirname "/src/$CITED")
    command_files=$(cd "$folder" && go list -e -f '{{if eq .Name "main"}}{{join .GoFiles " "}}{{end}}')
    write_overlay >/work/overlay.json
    go build -overlay /work/overlay.json -gcflags='-N -l' -gcflags="$(go list -e "$folder")=-N -l" \
        -ldflags=-compressdwarf=false -o /work/driver . >&2 || return
    plant_traps
    echo "profile $(go env GOVERSION), without cgo"
    {
        for file in $command_files; do
            echo "sed '$RENAME_MAIN' $(quote ".${folder#/src}/$file")>$(quote ".${package#/src}/$file")"
        done
        echo "go run -C $(quote ".${package#/src}"). <trigger"
    } | repeat
}

run() {
    open_report
    export GOMAXPROCS=2
    observe /work/driver
}

# The runtime catches the breakpoint, and reports it.
reach() {
    open_report
    export GOMAXPROCS=2
    ! observe /work/trapped && grep -qE '^SIG(TRAP|ILL)' "$REPORT"
}
