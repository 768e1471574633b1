# shellcheck shell=sh disable=SC2016
# Rust. The driver is a crate of its own, whose manifest is the input of `build`.

locate() {
    rustc=$(command -v rustc) && command -v objdump >/dev/null || return
    home=${CARGO_HOME:-$HOME/.cargo}
    # Without its variables, rustup is looked for beside the folder of its programs.
    beside=$(dirname "$(dirname "$rustc")")
    if [ ! -d "${RUSTUP_HOME:-$HOME/.rustup}/toolchains" ] && [ -d "$beside/../.rustup" ]; then
        export RUSTUP_HOME="$beside/../.rustup"
        home=${CARGO_HOME:-$beside}
    fi
    sysroot=$(RUSTUP_AUTO_INSTALL=0 rustc --print sysroot) && sysroot=$(realpath "$sysroot") || return
    [ -x "$sysroot/bin/cargo" ] || return
    echo "TOOLS=$sysroot/bin"
    echo "DOWNLOADS=$home"
    printf '%s\n' CARGO_HOME=/work/cargo CARGO_NET_OFFLINE=true CARGO_BUILD_JOBS=4 CARGO_INCREMENTAL=0
    echo "MIRI_SYSROOT=${XDG_CACHE_HOME:-$HOME/.cache}/miri"
    printf 'bind %s\n' "$sysroot" "$home/registry/index" "$home/registry/cache" "$home/git/db" \
        "${XDG_CACHE_HOME:-$HOME/.cache}/miri"
}

# Describes the workspace around the cited file, or prints nothing if there is none.
survey() {
    for part in registry/index registry/cache git/db; do
        mkdir -p "$CARGO_HOME/${part%/*}"
        [ ! -d "$DOWNLOADS/$part" ] || ln -sfn "$DOWNLOADS/$part" "$CARGO_HOME/$part"
    done
    cd "/src/$(dirname "$CITED")" || return
    if cargo locate-project >/dev/null 2>&1; then
        cargo metadata --no-deps --format-version 1
    fi
}

features() {
    sed -n 's|^// *features: *\([[:alnum:]_/, -]*\)$|\1|p' "$DRIVER" | head -n 1
}

build() {
    mkdir -p /work/crate
    cat >/work/crate/Cargo.toml
    # Cargo reads its configuration, such as where vendored crates are, from the current folder.
    cd "$WORKSPACE" || return
    [ ! -f Cargo.lock ] || cat Cargo.lock >/work/crate/Cargo.lock
    cargo rustc --quiet --manifest-path /work/crate/Cargo.toml --target-dir /work/target \
        --bin bugs_driver --features "$(features)" -- -A warnings -C relocation-model=static >&2 || return
    find /work/target -type f -path '*/debug/bugs_driver' -exec cp {} /work/driver \;
    plant_traps
    echo "profile $(rustc --version), debug profile: integer overflow panics here and wraps in a release build"
    {
        echo 't=$(mktemp -d); cat >"$t/Cargo.toml" <<EOF'
        sed 's/[$`\\]/\\&/g; s|"/src|"$PWD|g' /work/crate/Cargo.toml
        echo EOF
        [ ! -f Cargo.lock ] || echo "cp '.${WORKSPACE#/src}/Cargo.lock' \"\$t\""
        echo "cargo run --manifest-path \"\$t/Cargo.toml\" --features '$(features)' <trigger"
    } | repeat
}

run() {
    open_report
    observe /work/driver
}

reach() {
    open_report
    reach_trap
}

# Undefined behaviour seldom crashes, so Miri has the second word where it is installed and set up.
recheck() {
    [ -x "$TOOLS/cargo-miri" ] && [ -d "$MIRI_SYSROOT" ] || return 0
    cd "$WORKSPACE" || return
    MIRIFLAGS='-Zmiri-disable-isolation -Zmiri-mute-stdout-stderr -Zmiri-ignore-leaks' \
        cargo miri run --quiet --manifest-path /work/crate/Cargo.toml --target-dir /work/miri \
        --features "$(features)"
}
