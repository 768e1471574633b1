# shellcheck shell=sh
# What every recipe shares. docs/proofs.md describes the steps and their variables.

# Prints its arguments as words that a shell reads back unchanged.
quote() {
    for word; do
        case $word in
        '' | *[!A-Za-z0-9_./=,:+-]*) printf "'%s' " "$(printf %s "$word" | sed "s/'/'\\\\''/g")" ;;
        *) printf '%s ' "$word" ;;
        esac
    done
}

# Adds its input to the command that repeats the proof.
repeat() {
    sed 's/^/repeat /'
}

# Chooses the file for the runtime's report. The probes take its name out of the environment.
open_report() {
    REPORT=$(mktemp -d /tmp/.XXXXXXXXXX)/log
    export REPORT
}

# Runs the driver in a writable folder that looks like the root of the project. Whatever the driver
# prints goes to stdout. Only the runtime's own report, and what became of the canaries, go to stderr.
observe() {
    mkdir /tmp/run
    cd /tmp/run || exit
    ln -s /src/* .
    echo 'root:x:0:0:canary:/root:/bin/sh' >"/$CANARY/secret"
    touch -d @1 "/$CANARY/secret"
    exec 3>&2 2>&1
    ("$@") 3>&-
    status=$?
    cat "$REPORT"* >&3 2>/dev/null
    inspect_canaries >&3 2>/dev/null
    return "$status"
}

inspect_canaries() {
    if [ "$(stat -c %X "/$CANARY/secret")" != 1 ]; then
        echo 'canary: a file outside the permitted folder was read'
    elif [ "$(ls -A "/$CANARY")" != secret ] || [ "$(stat -c %Y "/$CANARY/secret")" != 1 ]; then
        echo 'canary: a file outside the permitted folder was written'
    elif find /tmp -printf '%f\n' | grep -qE "^[[:alnum:]_.-]*($CANARY|$PWNED)[[:alnum:]_.-]*\$"; then
        echo 'canary: an injected command made its file'
    fi
}

# The addresses at which the machine code of a program enters the cited function. Rows of the line
# table have base names only. The heading above them gives Go's full path, and addr2line the others'.
entry_addresses() {
    objdump --wide --dwarf=decodedline "$1" 2>/dev/null |
        awk -v name="${CITED##*/}" -v first="$FIRST" -v last="$LAST" '
            /:$/ { heading = $0 }
            $3 ~ /^0x/ {
                sub(/.*\//, "", $1)
                inside = $1 == name && $2 + 0 >= first && $2 + 0 <= last
                if (inside && !before) print $3, heading
                before = inside
            }' |
        head -n 200 | while read -r address place; do
        [ "$place" = "/src/$CITED:" ] || place=$(addr2line -e "$1" "$address")
        [ "$(realpath -m "${place%:*}")" != "/src/$CITED" ] || echo "$address"
    done
}

# Makes a copy of /work/driver that stops at a breakpoint in the cited function. An input passes
# through that function if the copy stops where the original did not.
plant_traps() {
    case $(uname -m) in
    x86_64 | i?86) breakpoint='\0314' ;;
    *) breakpoint='\0\0\0\0' ;;
    esac
    cp /work/driver /work/trapped
    base=$(objdump -h /work/driver | awk '$2 == ".text" { print "0x" $4 " - 0x" $6 }')
    entry_addresses /work/driver | while read -r address; do
        printf %b "$breakpoint" |
            dd of=/work/trapped bs=1 seek=$((address - (${base:?}))) conv=notrunc status=none
    done
}

# Succeeds if the copy dies of SIGILL or SIGTRAP.
reach_trap() {
    observe /work/trapped
    case $? in
    132 | 133) ;;
    *) return 1 ;;
    esac
}
