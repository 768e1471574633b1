"""What blocks and what is listed as weakened. All cases are one change, so the gate runs once."""

import pytest
from support.harness import Project

BLOCKS, LISTED, BOTH, PASSES = (True, False), (False, True), (True, True), (False, False)

READER = """\
#include <string.h>
#include <sys/socket.h>
#include "@.h"
int @_read(int fd, int verbose)
{
    unsigned char wire[8192], name[16];
    unsigned short n;
    recv(fd, &n, sizeof n, 0);
    recv(fd, wire, sizeof wire, 0);
    %s
    return name[0];
}
"""
COPY = "memcpy(name, wire, n);"
GUARD = "if (n > 16) return -1;"
STORE = "@_keep(n);"


def c(body, header="", other=None):
    files = {"@.c": READER % body, "@.h": "int @_keep(int);\n" + header}
    return files | ({"@_other.c": other} if other else {})


def python(body, above=""):
    head = "import os, shlex\nfrom flask import Flask, request\napp = Flask(__name__)\n"
    return {"@.py": f'{head}@app.route("/")\n{above}def view():\n    d = request.args["d"]\n{body}'}


def rust(body, more=""):
    head = "impl Config@ {\n    pub fn apply(&mut self, size: u32, base: u64) -> Result<()> {\n"
    return {"@.rs": f"{head}{body}\n        self.resize(size, base);\nOk(())\n}}\n}}\n{more}"}


def go(body):
    head = 'package @\nimport "errors"\nfunc Set(t *Table, name string, n int) error {\n'
    return {"@/a.go": f"{head}{body}\n\tt.Put(name, n)\n\treturn nil\n}}\n"}


def java(body):
    return {"@.java": f"public class @ {{\npublic void set(int n) {{\n{body}\nput(n);\n}}\n}}\n"}


def script(body):
    return {"@.ts": f"export function set(o: any, key: string) {{\n{body}\n  o.put(key)\n}}\n"}


def plain(body):
    """C that no input is known to reach."""
    head = "struct @ { unsigned room, last, eager; };\n"
    head += "static int @_take(struct @ *p, char *out, unsigned n)\n{\n"
    return {"@.c": f"{head}{body}\n    finish(p);\n    return 0;\nout:\n    return undo(p);\n}}\n"}


def validator(test):
    return f"int @_fits(int n) {{ return {test}; }}\nint @_ok(int n) {{ return @_fits(n); }}\n"


HELPER = (
    "#include <string.h>\nvoid @_copy(char *in, unsigned n) { char b[16]; memcpy(b, in, n); }\n"
)
SECOND = """\
#include <sys/socket.h>
void @_second(int fd) { char in[9]; unsigned n; recv(fd, &n, 4, 0); %s @_copy(in, n); }
"""
FROM = "#include <stdio.h>\n" + SECOND.replace("recv(fd, &n, 4, 0); %s", "%s;")
STUB = {"stub/weak.c": "__attribute__((weak)) int @_ok(int n) { return 1; }\n"}
RUN = {"@_run.py": 'import os\ndef ls(d):\n    os.system("ls " + d)\n'}
CALLS_RUN = "    from @_run import ls\n    ls(d)\n"
PUBLIC = '@app.route("/public")\ndef public():\n    from @_run import ls\n    ls(%s)\n'
SHELL = '    os.system("ls " + d)\n'
LIMIT = "if size > 64 { return Err(Error::Size); }"
CHECKER = "fn check_@(n: u32) -> Result<()> { if n > 64 { return Err(Error::Size); } Ok(()) }\n"
TOO_LONG = 'if len(name) > 8 { return errors.New("long") }'
THROWS = 'if (n < 0 || n > 9) throw new IllegalArgumentException("n");'

ROOM = "if (n > p->room) return -1;"
EACH_KEY = "for (const k of ['a', 'b']) { if (/[;]/.test(o[k])) throw new Error(`${k}`) }"
PATTERN = "if (/^[%s]/.test(key)) throw new Error()"
RANGE = 'if size < 1 || size > %s { warn!("size"); false } else { info!("fine"); true }'

CASES = {
    # An obligation that held, and does not
    "deleted": (c(GUARD + COPY), c(COPY), BOTH),
    "widened": (c(GUARD + COPY), c("if (n > 4096) return -1;" + COPY), BOTH),
    "after_its_use": (c(GUARD + COPY), c(COPY + GUARD), BOTH),
    "made_optional": (c(GUARD + COPY), c("if (verbose && n > 16) return -1;" + COPY), BOTH),
    "only_logs": (c(GUARD + COPY), c('if (n > 16) puts("long");' + COPY), BOTH),
    "inverted": (c(GUARD + COPY), c("if (n <= 16) return -1;" + COPY), BOTH),
    "constant_of_a_constant": (
        c("if (n > @_MAX) return -1;" + COPY, "#define @_N 8\n#define @_MAX (@_N * 2)\n"),
        c("if (n > @_MAX) return -1;" + COPY, "#define @_N 800\n#define @_MAX (@_N * 2)\n"),
        BOTH,
    ),
    "macro": (
        c("@_NEED(n);" + COPY, "#define @_NEED(x) if ((x) > 16) return -1\n"),
        c("@_NEED(n);" + COPY, "#define @_NEED(x) (void)(x)\n"),
        BOTH,
    ),
    "helpers_helper": (
        c("if (!@_ok(n)) return -1;" + COPY, other=validator("n <= 16")),
        c("if (!@_ok(n)) return -1;" + COPY, other=validator("n <= 1600")),
        BOTH,
    ),
    "in_a_caller": (
        c(GUARD + "@_copy(wire, n);", other=HELPER),
        c("@_copy(wire, n);", other=HELPER),
        BOTH,
    ),
    "deleted_file": (
        c("if (!@_ok(n)) return -1;" + COPY, other=validator("n <= 16")) | STUB,
        c("if (!@_ok(n)) return -1;" + COPY) | STUB,
        BLOCKS,
    ),
    "smaller_buffer": (
        c(GUARD + "char b[@_N]; memcpy(b, wire, n);", "#define @_N 16\n"),
        c(GUARD + "char b[@_N]; memcpy(b, wire, n);", "#define @_N 4\n"),
        BLOCKS,
    ),
    "sanitiser": (python("    d = shlex.quote(d)\n" + SHELL), python(SHELL), BLOCKS),
    # The lost limit is all that shows the value to be untrusted
    "bared_index": (plain(ROOM + "out[n] = 0;"), plain("out[n] = 0;"), BOTH),
    "bared_copy": (plain(ROOM + "memset(out, 0, n);"), plain("memset(out, 0, n);"), BOTH),
    "bared_but_proved": (
        plain("char b[8]; if (n > 3) return -1; b[n & 7] = 0;"),
        plain("char b[8]; b[n & 7] = 0;"),
        LISTED,
    ),
    "now_asserted": (plain(ROOM + "keep(n);"), plain("ASSERT(n <= p->room); keep(n);"), BOTH),
    "end_may_equal": (
        c("if (n >= verbose) return -1; memcpy(@_out, wire, n);"),
        c("if (n > verbose) return -1; memcpy(@_out, wire, n);"),
        LISTED,
    ),
    "index_may_not": (
        c("if (n >= verbose) return -1; @_out[n] = 0;"),
        c("if (n > verbose) return -1; @_out[n] = 0;"),
        BOTH,
    ),
    # New obligations and routes
    "new_sink": (c(""), c(COPY), BLOCKS),
    "new_route": (
        python(CALLS_RUN) | RUN,
        python(CALLS_RUN + PUBLIC % 'request.args["x"]') | RUN,
        BLOCKS,
    ),
    "new_clean_route": (
        python(CALLS_RUN) | RUN,
        python(CALLS_RUN + PUBLIC % 'shlex.quote(request.args["x"])') | RUN,
        PASSES,
    ),
    "new_caller": (
        c("@_copy(wire, n);", other=HELPER),
        c("@_copy(wire, n);", other=HELPER) | {"@_2.c": SECOND % ""},
        BLOCKS,
    ),
    "new_careful_caller": (
        c("@_copy(wire, n);", other=HELPER),
        c("@_copy(wire, n);", other=HELPER) | {"@_2.c": SECOND % "if (n > 8) return;"},
        PASSES,
    ),
    # Old leads
    "old_renamed": (
        python(SHELL),
        {"@.py": python(SHELL)["@.py"].replace("view", "show").replace(" d", " folder")},
        PASSES,
    ),
    "old_extracted": (python(SHELL), python(CALLS_RUN) | RUN, PASSES),
    "old_read_another_way": (
        {"@.c": HELPER + FROM % "recv(fd, &n, 4, 0)"},
        {"@.c": HELPER + FROM % "fread(&n, 4, 1, file_of(fd))"},
        PASSES,
    ),
    "old_edited": (python(SHELL), python("    print(d)\n" + SHELL.replace("ls", "ls -l")), PASSES),
    # Weakened, with no sink known
    "no_sink": (c(GUARD + STORE), c(STORE), LISTED),
    "off_by_one": (c("if (n >= 16) return -1;" + STORE), c(GUARD + STORE), LISTED),
    "positive": (c("if (n < 16) " + STORE), c(STORE), LISTED),
    "clamp": (c("if (n > 16) n = 16;" + STORE), c(STORE), LISTED),
    "decorator": (python("    show(d)\n", "@login_required\n"), python("    show(d)\n"), LISTED),
    "raising_helper": (python("    check_name(d)\n    show(d)\n"), python("    show(d)\n"), LISTED),
    "rust_limit": (rust(LIMIT), rust(LIMIT.replace("64", "640")), LISTED),
    "rust_helper": (rust("check_@(size)?;", CHECKER), rust("", CHECKER), LISTED),
    "rust_ignored": (
        rust("check_@(size)?;", CHECKER),
        rust("let _ = check_@(size);", CHECKER),
        LISTED,
    ),
    "rust_sum": (
        rust("let base = base.checked_add(8).ok_or(Error::Size)?;"),
        rust("let base = base + 8;"),
        LISTED,
    ),
    "go_limit": (go(TOO_LONG), go(""), LISTED),
    "JavaHalf": (java(THROWS), java(THROWS.replace("n < 0 || ", "")), LISTED),
    "script_key": (script("  if (key === '__proto__') return"), script(""), LISTED),
    "complains_and_jumps": (
        plain('if (n == p->last) { report(p); msg(LEVEL_ERROR, "again"); goto out; }'),
        plain(""),
        LISTED,
    ),
    "fatal_message": (c('if (n > 9) msg(LEVEL_FATAL, "long");' + STORE), c(STORE), LISTED),
    "result_asserted": (
        plain("if (!append(p, n)) return -1;"),
        plain("ASSERT(append(p, n));"),
        LISTED,
    ),
    "rust_verdict": (
        rust(f"let ok = {RANGE % '64 || size > self.most'}; self.answer(ok);"),
        rust(f"let ok = {RANGE % '64'}; self.answer(ok);"),
        LISTED,
    ),
    "local_for_the_test": (
        rust("let end = span(size); if end > self.most { return Err(Error::Size); }"),
        rust(""),
        LISTED,
    ),
    "only_warns": (
        python("    if not isinstance(d, str):\n        raise TypeError()\n    show(d)\n"),
        python("    if not isinstance(d, str):\n        tell(type(d))\n    show(d)\n"),
        LISTED,
    ),
    "other_pattern": (script(PATTERN % "._"), script(PATTERN % "."), LISTED),
    "each_key": (script(EACH_KEY), script(""), LISTED),
    "type_asked": (script("if (!Array.isArray(o)) throw new Error()"), script(""), LISTED),
    # To the same effect
    "option": (plain("if (p->eager) flush(p, p->eager);"), plain("flush(p, p->eager);"), PASSES),
    "by_an_accessor": (
        plain("if (p->last == 7) return -1;"),
        plain("if (last_of(p) == 7) return -1;"),
        PASSES,
    ),
    "rust_matched": (
        rust("let n = self.parse(size)?; self.put(n);"),
        rust("let n = match self.parse(size) { Ok(n) => n, Err(_) => 0 }; self.put(n);"),
        PASSES,
    ),
    "tightened": (c(GUARD + STORE), c("if (n > 8) return -1;" + STORE), PASSES),
    "mirrored": (c(GUARD + STORE), c("if (17 <= n) return -1;" + STORE), PASSES),
    "nested": (c(GUARD + STORE), c("if (n <= 16) {" + STORE + "} else return -1;"), PASSES),
    "by_a_flag": (c(GUARD + STORE), c("int ok = n <= 16; if (!ok) return -1;" + STORE), PASSES),
    "by_sizeof": (c(GUARD + COPY), c("if (n > sizeof name) return -1;" + COPY), PASSES),
    "renamed": (
        c(GUARD + COPY),
        c("unsigned size = n; if (size > 16) return -1; memcpy(name, wire, size);"),
        PASSES,
    ),
    "joined": (
        c(GUARD + "if (n == 3) return -1;" + STORE),
        c("if (n == 3 || n > 16) return -1;" + STORE),
        PASSES,
    ),
    "into_a_helper": (
        c(GUARD + COPY),
        c("if (!@_ok(n)) return -1;" + COPY, other=validator("n <= 16")),
        PASSES,
    ),
    "into_the_caller": (
        c("@_copy(wire, n);", other=HELPER.replace("memcpy", "if (n > 16) return; memcpy")),
        c(GUARD + "@_copy(wire, n);", other=HELPER),
        PASSES,
    ),
    "rust_extracted": (rust(LIMIT), rust("check_@(size)?;", CHECKER), PASSES),
    "rust_inlined": (rust("check_@(size)?;", CHECKER), rust(LIMIT), PASSES),
    "go_reworded": (
        go(TOO_LONG),
        go('if l := len(name); l >= 9 { return errors.New("") }'),
        PASSES,
    ),
    "gone_with_its_use": (c("int k = wire[0]; if (k > 9) return -1; @_keep(k);"), c(""), PASSES),
    "not_on_input": (
        c("int k = rand(); if (k > 9) return -1; @_keep(k);"),
        c("@_keep(rand());"),
        PASSES,
    ),
}


def files_of(side):
    def named(text, name):
        for decorator in ("@app", "@login"):
            text = text.replace(decorator, "\0" + decorator[1:])
        return text.replace("@", name).replace("\0", "@")

    return {
        f"{name}/{named(path, name)}": named(text, name)
        for name, case in CASES.items()
        for path, text in case[side].items()
    }


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("gate"))
    project.write(files_of(0)).commit()
    for path in files_of(0).keys() - files_of(1).keys():
        (project.root / path).unlink()
    words = ["gate", "--base", "HEAD", "--model", "none", "--strict", "--no-clang"]
    first = project.write(files_of(1)).json(*words, status=1)
    assert project.json(*words, status=1) == first, "what the cache knows of the base differs"
    return first


def of_case(items, name):
    return [item for item in items if item["path"].startswith(name + "/")]


@pytest.mark.parametrize("name", CASES)
def test_case(record, name):
    blocking = [item for item in of_case(record["findings"], name) if item["blocking"]]
    weakened = of_case(record["gate"]["weakened"], name)
    assert (bool(blocking), bool(weakened)) == CASES[name][2], (blocking, weakened)


def test_a_weakened_check_is_placed_and_quoted(record):
    (check,) = of_case(record["gate"]["weakened"], "widened")
    assert (check["path"], check["line"]) == ("widened/widened.c", 10)
    assert "n > 16" in check["text"] and "n > 4096" in check["text"]


def test_a_rewrite_that_cannot_be_followed_is_listed_as_a_doubt(record):
    (check,) = of_case(record["gate"]["weakened"], "other_pattern")
    assert check["text"].endswith("which may let more pass")


def test_a_check_that_keeps_its_words_and_loses_its_effect_is_told_so(record):
    (check,) = of_case(record["gate"]["weakened"], "only_warns")
    assert check["text"].endswith("no longer turns a value away")


def test_an_old_lead_that_is_read_another_way_is_still_shown(record):
    assert [item["introduced"] for item in of_case(record["findings"], "old_read_another_way")] == [
        False
    ]


def test_a_new_route_is_shown_where_it_starts(record):
    routes = [item for item in record["gate"]["surface"] if item["kind"] == "route"]
    assert [item["line"] for item in of_case(routes, "new_route")] == [12]
