# shellcheck shell=sh disable=SC2016,SC2086
# C and C++. The input of `build` has one call of `unit` for each file, with the driver first.

# In DWARF 5, addr2line and nm name the wrong file for code that is included.
SANITIZE='-gdwarf-4 -O0 -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize=vptr'

locate() {
    command -v cc >/dev/null && command -v objdump >/dev/null || return
    tools=$(dirname "$(command -v cc)")
    prefix=$(dirname "$(dirname "$(realpath "$tools/cc")")")
    echo "TOOLS=$tools"
    printf 'bind %s\n' "$tools" "$prefix/bin" "$prefix/lib" "$prefix/lib64" "$prefix/libexec" \
        "$prefix/include" "$prefix/$(cc -dumpmachine)"
}

# unit PATH FLAGS...: compiles one file, unless an earlier round has.
unit() {
    path=$1
    shift
    case $path in
    *.c) compiler=cc ;;
    *) compiler='c++ -fpermissive' linker=c++ ;;
    esac
    if [ "/src/$path" = "$DRIVER" ]; then
        compile_driver "$@" || exit
    else
        compile_project "$@"
    fi
}

compile() {
    $compiler $SANITIZE -w -fno-pie -fcommon -ffunction-sections -fdata-sections "$@" "/src/$path"
}

# A file that does not compile is left out, since another may define what was wanted from it.
compile_project() {
    name=$(printf %s "$path $*" | sha256sum | cut -c1-8).o
    object=/work/$name
    if [ ! -e "$object.log" ] && compile "$@" -c -o "$object" 2>"$object.log"; then
        objcopy --redefine-sym main=project_main "$object"
    fi
    cat "$object.log" >&2
    [ -e "$object" ] || return 0
    objects="$objects $object"
    printf '%s\n' "$compiler \$f $(quote "$@" -Dmain=project_main -c "$path")-o \$t/$name" >>/tmp/steps
    [ "$path" = "$CITED" ] || return 0
    for function in $EXPOSE; do
        objcopy --globalize-symbol="$function" "$object"
        echo "objcopy --globalize-symbol=$function \$t/$name" >>/tmp/steps
    done
}

# Also lists what the driver's own lines use once macros are expanded.
compile_driver() {
    compile "$@" -c -o /work/driver.o || return
    compile "$@" -E |
        awk -v file="\"$DRIVER\"" '/^# [0-9]/ { mine = $3 == file; next } mine' |
        grep -owE '_*asm_*|__builtin_[a-z]*trap' | sed 's/^/uses /'
    driver_symbols --undefined-only | sed 's/^/uses /'
    if grep -qx '#undef main' "$DRIVER"; then
        printf '%s\n' "sed -E 's/^ *# *include.*\\.(c|cc|cpp|cxx)[\">].*/#define main project_main\\n&\\n#undef main/' $path >\$t/$path" >>/tmp/steps
        path=\$t/$path
    fi
    printf '%s\n' "$compiler \$f $(quote "$@")-c $path -o \$t/driver.o" >>/tmp/steps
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
    linker=cc objects=''
    eval "$(cat)"
    list_replacements
    libraries=$(system_libraries)
    # As shared libraries, GCC's two runtimes cannot both write to a log.
    runtime='-static-libasan -static-libubsan'
    if cc --version | grep -q clang; then
        runtime=
    fi
    [ -e /work/probe.o ] || cc -c -x c /proof/probe.c.in -o /work/probe.o
    $linker $SANITIZE $runtime -no-pie -Wl,--gc-sections,--as-needed /work/driver.o $objects \
        /work/probe.o $libraries -o /work/driver || return
    plant_traps
    echo "profile $($linker --version | head -n 1), -O0, with ASan, UBSan and LeakSanitizer"
    list_steps | repeat
}

list_steps() {
    echo "t=\$(mktemp -d) f='$SANITIZE -w -fcommon -ffunction-sections -fdata-sections'"
    cat /tmp/steps
    if ! nm /work/driver.o | grep -q ' T main$'; then
        echo 'cc -x c -c - -o $t/probe.o <<"EOF"' && cat /proof/probe.c.in && echo EOF
    fi
    echo "$linker \$f \$t/*.o -Wl,--gc-sections$libraries -o \$t/driver && \$t/driver <trigger"
}

configure() {
    open_report
    common=log_path=$REPORT:print_stacktrace=1:print_summary=0:color=never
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
