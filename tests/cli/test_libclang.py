"""What only libclang can see, and how its flags are chosen."""

import json
import shutil

import pytest
from support.harness import BUGS, BUILD

HEADER = """
    #include <stdint.h>
    #include <stdlib.h>
    #include <string.h>
    #include <sys/socket.h>
    #include "wire.macros"
    #define LENGTH(p) ((p)->length)
    typedef uint16_t count_t;
    typedef char name_t[4 * 16];
    struct packet { uint32_t length; char body[512]; };
    """
# Their file is no header by its name, so only libclang reads these.
MACROS = """
    #define PUT(to, from, n) do { size_t n_ = (n); memcpy((to), (from), n_); } while (0)
    #define PUT_IF_FITS(to, from, n) do { if ((n) <= sizeof(to)) memcpy(to, from, n); } while (0)
    #define TAKE(fd, into) recv(fd, &(into), sizeof(into), 0)
    """


def handler(body):
    return f"""
        #include "wire/wire.h"
        void *handle(int fd)
        {{
            struct packet p;
            name_t name;
            recv(fd, &p, sizeof p, 0);
            {body}
            return 0;
        }}
        """


def write_handler(project, body):
    headers = {"include/wire/wire.h": HEADER, "include/wire/wire.macros": MACROS}
    return project.write({**headers, "src/a.c": handler(body)})


def outcome(project, *words):
    record = project.json(*words)
    file = next(file for file in record["files"] if file["path"] == "src/a.c")
    return file["score"], [(lead["line"], lead["class"]) for lead in record["findings"]]


def facts(project, *words, path="src/a.c"):
    return project.run("look", "facts", path, *words).stdout


@pytest.mark.parametrize(
    ("body", "lead"),
    [
        ("PUT(name, p.body, p.length);", "out-of-bounds-write"),
        ("count_t count = p.length; keep(count);", "integer-truncation"),
    ],
)
def test_a_score_and_a_lead_that_come_from_libclang_alone(project, body, lead):
    write_handler(project, body)
    score, leads = outcome(project)
    plain_score, plain_leads = outcome(project, "--no-clang")
    assert (leads, plain_leads) == ([(7, lead)], [])
    assert score > plain_score


@pytest.mark.parametrize(
    "body",
    [
        "PUT_IF_FITS(name, p.body, p.length);",
        "if (p.length <= sizeof name) PUT(name, p.body, p.length);",
        "int n = p.body[0]; if (n >= 0 && n < 64) memcpy(name, p.body, n);",
        "uint8_t *b = (uint8_t *)p.body; count_t both = b[0] | b[1] << 8; keep(both);",
        "count_t low = p.length & 0xffff; keep(low);",
    ],
)
def test_libclang_makes_no_lead_of_sound_code(project, body):
    assert outcome(write_handler(project, body))[1] == []


def test_a_large_scope_is_refined_where_it_has_a_target_or_a_lead(project):
    idle = {f"lib/idle{i}.c": f"int idle{i}(void) {{ return 0; }}" for i in range(40)}
    # To the parser alone, the index may be any count_t.
    sound = "char table[1 << 16]; count_t i = *(count_t *)p.body; table[i] = 0;"
    files = {"src/sound.c": handler(sound), "z/pinned.c": "int last(void) { return 0; }"}
    config = "scopes: {all: {paths: [.], pins: {core: [z/pinned.c]}}}"
    write_handler(project, "count_t count = p.length; keep(count);").write(idle | files)
    record = project.write({".bugs.yml": config}).json("--model", "none", "--top", "2")
    refined = {file["path"] for file in record["files"] if file["clang"]}
    targets = {file["path"] for file in record["files"] if file["selected"]}
    assert {"z/pinned.c"} < targets < refined
    assert "src/sound.c" in refined
    assert len(refined) < len(idle)
    assert [(lead["path"], lead["class"]) for lead in record["findings"]] == [
        ("src/a.c", "integer-truncation")
    ]
    assert "integer-truncation" in project.run("look", "flows", "src/a.c").stdout


def test_a_source_behind_a_macro_is_seen(project):
    write_handler(project, "size_t n; TAKE(fd, n); memcpy(name, name, n);")
    assert outcome(project)[1] == [(7, "out-of-bounds-write")]


def test_types_are_canonical_and_none_is_invented(project):
    body = "count_t n = LENGTH(&p); uint8_t a = 1, sum = a + a; gone_t g = fd; size_t z = gone();"
    text = facts(write_handler(project, body))
    assert "name: char[64] [array]" in text.replace(" [64]", "[64]")
    assert "n: unsigned short [unsigned]" in text
    assert "g: gone_t\n" in text
    assert text.count("cast") == 1


def test_code_under_a_feature_switch_is_seen_without_a_build(project):
    project.write({"src/a.c": "#ifdef USE_TLS\nshort f(long n)\n{\n    return n;\n}\n#endif\n"})
    assert "narrowing" in facts(project)


def test_cpp_methods_are_refined(project):
    code = """
        namespace net {
        struct Frame {
            short size;
            void set(long n) { size = n; }
        };
        }
        """
    assert "narrowing" in facts(project.write({"a.cc": code}), path="a.cc")


def write_database(project, path, *flags):
    project.write({"src/a.c": "#include <size.h>\nSIZE f(int n) { return n; }\n"})
    project.write({"wide/size.h": "#define SIZE long\n", "z/size.h": "#define SIZE CHOSEN\n"})
    entry = {"directory": f"{project.root}/src", "file": "a.c", "arguments": ["cc", *flags, "a.c"]}
    return project.write({path: json.dumps([entry])})


def test_a_database_is_found_in_a_build_folder(project):
    write_database(project, "build/compile_commands.json", "-I", "../z", "-DCHOSEN=short")
    assert "narrowing" in facts(project)
    shutil.rmtree(project.root / "build")
    assert "narrowing" not in facts(project)


def test_no_flag_of_a_database_can_write_a_file(project):
    victim = project.home / "victim"
    project.write({"src/more": f"-MD -MF {victim}\n"})
    writers = ["-MD", "-MF", victim, "-MJ", victim, f"-Wp,-MD,{victim}", "@more", "--config"]
    writers += [
        "./more",
        "-fmodules",
        f"-fmodules-cache-path={victim}",
        "-D",
        "@more",
        "-x",
        "@more",
    ]
    writers += ["-Xclang", "-dependency-file", "-Xclang", victim, "-target", "@more"]
    write_database(project, "db.json", "-I../z", "-DCHOSEN=short", *map(str, writers))
    before = set(project.root.rglob("*"))
    assert "narrowing" in facts(project, "--compile-commands", "db.json")
    assert not victim.exists()
    assert set(project.root.rglob("*")) == before


def test_a_reference_to_a_number_stays_another_name_for_it(project):
    text = """
long recv(int, void *, unsigned long, int);
int atoi(const char *);
static void fill(int s, int &out) { char in[8]; recv(s, in, 7, 0); out = atoi(in); }
void by_parameter(int s) { int n = 0, b[10]; fill(s, n); b[n] = 1; }
void by_local(int s) { int n = 0, b[10]; int &same = n; recv(s, &n, 4, 0); b[same] = 1; }
"""
    project.write({"a.cpp": text})
    assert sorted(lead["line"] for lead in project.json("--model", "none")["findings"]) == [4, 5]


def test_a_bad_database_is_an_error_if_named_and_a_warning_if_found(project):
    project.write({"a.c": "int f(int n) { return g(n); }\n", "compile_commands.json": "[{"})
    assert "include folders are guessed" in project.run("--rank-only").stderr
    named = project.run("--rank-only", "--compile-commands", "compile_commands.json", status=2)
    assert "compile_commands.json" in named.stderr


def test_the_helper_is_found_in_a_moved_installation_and_missed_with_a_warning(project):
    project.write({"a.c": "short f(long n) { return n; }\n"})
    program = project.home / "moved/bin/bugs"
    program.parent.mkdir(parents=True)
    shutil.copy(BUGS, program)
    result = project.execute(program, "--rank-only")
    assert "a.c" in result.stdout
    assert "bugs-clang is missing" in result.stderr

    helper = project.home / "moved/libexec/bugs/bugs-clang"
    helper.parent.mkdir(parents=True)
    helper.symlink_to(BUILD / "bugs-clang")
    assert "narrowing" in project.execute(program, "look", "facts", "a.c").stdout
