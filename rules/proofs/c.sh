# shellcheck shell=sh disable=SC2086
# C and C++. The input of `build` has one call of `unit` for each file, with the driver first.

# In DWARF 5, addr2line and nm name the wrong file for code that is included.
SANITIZE='-gdwarf-4 -O0 -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize=vptr'

locate() {
    command -v cc >/dev/null && command -v objdump >/dev/null || return
    echo "TOOLS=$(dirname "$(command -v cc)")"
    echo "bind $(dirname "$(dirname "$(realpath "$(command -v cc)")")")"
}

# unit PATH FLAGS...: compiles one file, unless an earlier round has. A file of the project that
# does not compile is left out, since another may define what was wanted from it.
unit() {
    path=$1
    shift
    object=/work/$(printf %s "$path $*" | sha256sum | cut -c1-16).o
    case $path in
    *.c) compiler=cc ;;
    *) compiler='c++ -fpermissive' linker=c++ ;;
    esac
    if [ "/src/$path" = "$DRIVER" ]; then
        compile_driver "$@" || exit
    else
        [ -e "$object.log" ] || compile_project "$@" 2>"$object.log"
        cat "$object.log" >&2
        [ -e "$object" ] || return 0
        objects="$objects $object"
        for name in $EXPOSE; do
            [ "$path" != "$CITED" ] || objcopy --globalize-symbol="$name" "$object"
        done
    fi
    recipe="$recipe
repeat $compiler $SANITIZE $* -c '$path' -o \"\$t/${object#/work/}\"${driver_done:+ -Dmain=project_main}"
    driver_done=yes
}

compile() {
    $compiler $SANITIZE -w -fno-pie -fcommon -ffunction-sections -fdata-sections "$@" "/src/$path"
}

compile_project() {
    compile "$@" -c -o "$object" && objcopy --redefine-sym main=project_main "$object"
}

# Also lists what the driver's own lines use once macros are expanded.
compile_driver() {
    compile "$@" -c -o /work/driver.o || return
    compile "$@" -E |
        awk -v file="\"$DRIVER\"" '/^# [0-9]/ { mine = $3 == file; next } mine' |
        grep -owE '_*asm_*|__builtin_[a-z]*trap' | sed 's/^/uses /'
    driver_symbols --undefined-only | sed 's/^/uses /'
}

driver_symbols() {
    nm --line-numbers "$@" /work/driver.o | awk -v file="$DRIVER:" 'index($NF, file) == 1 { print $(NF - 1) }'
}

# The driver's definitions that the project's code would use in place of another.
list_replacements() {
    driver_symbols --defined-only --extern-only >/work/defined
    nm --dynamic --defined-only "$(cc -print-file-name=libc.so.6)" |
        awk '{ sub(/@.*/, ""); print $NF }' | grep -Fxf /work/defined | sed 's/^/replaces /'
    sed 's/^/uses /' /work/defined
    [ -z "$objects" ] || nm --undefined-only $objects | awk '{ print $NF }' |
        grep -Fxf /work/defined | c++filt | sed 's/^/provides /'
}

# The common libraries that are installed, for what no file of the project defines.
system_libraries() {
    for name in m pthread dl z ssl crypto; do
        [ ! -e "$(cc -print-file-name="lib$name.so")" ] || printf ' -l%s' "$name"
    done
}

build() {
    linker=cc objects='' recipe='' driver_done=''
    eval "$(cat)"
    list_replacements
    libraries=$(system_libraries)
    # As shared libraries, GCC's two runtimes cannot both write to a log.
    runtime='-static-libasan -static-libubsan'
    if cc --version | grep -q clang; then
        runtime=
    fi
    [ -e /work/main.o ] || cc -c -x c /proof/main.c.in -o /work/main.o
    $linker $SANITIZE $runtime -no-pie -Wl,--gc-sections,--as-needed /work/driver.o $objects \
        /work/main.o $libraries -o /work/driver || return
    plant_traps
    echo "profile $($linker --version | head -n 1), -O0, with ASan, UBSan and LeakSanitizer"
    echo "repeat t=\$(mktemp -d)$recipe"
    echo "repeat $linker $SANITIZE \"\$t\"/*.o$libraries -Wl,--unresolved-symbols=ignore-all -no-pie -o \"\$t/driver\""
    # shellcheck disable=SC2016
    echo 'repeat "$t/driver" <trigger'
}

configure() {
    common=log_path=$REPORT/log:print_stacktrace=1:print_summary=0:color=never
    export UBSAN_OPTIONS="$common"
    export ASAN_OPTIONS="$common:print_legend=0:handle_abort=1:max_allocation_size_mb=1024:detect_leaks=$LEAKS:detect_stack_use_after_return=1"
}

run() {
    configure
    observe /work/driver
}

reach() {
    configure
    reach_trap
}
