"""Syntax that the pinned grammars lack is read whole. What nobody can read costs its statement."""

import re

import pytest
from frontend.dump import DUMP_IR, read_functions
from support.harness import Project

# Each sample calls sink(n) once, in or after the construct.
C = "void f(int n) { %s sink(n); }"
GO = "package p\n%s\nfunc f(n int) {\n%s\nsink(n)\n}"
JAVA = "class A { void f(Object n) { %s sink(n); } }"
JS = "%s\nfunction f(n) { %s; sink(n) }"
PYTHON = "%s\ndef f(n):\n    %s\n    sink(n)"
RUST = "%s\nfn f(n: u8) { %s; sink(n); }"
CURRENT = {
    "c": [
        C % "auto m = n; typeof(m) k = m; constexpr int z = 1'000;",
        C % "_BitInt(12) b = 3wb; _Atomic(int) a = 0; static_assert(1);",
        C % "[[maybe_unused]] int u = {}; void *p = nullptr; goto end; end: int z;",
        C % "switch (n) { case 1 ... 5: break; default: }",
        C % "static void *to[] = {&&a}; goto *to[0]; a: n = n ?: 1;",
        C % "n = offsetof(struct a, b.c[1]) + va_arg(list, char *)[0];",
        C % "n = _Generic(n, int: 1, default: 2) + (static const int[]){1}[0];",
        C % '__asm__ goto("" : : "r"(n) : : out); out: n = ({ int t = n; t; });',
        C % "\nBOOL\nsame(ITEM a, ITEM b)\n{ return a == b; }\n",
        "enum colour : unsigned char { RED };\n" + C % "",
        "int f(n, p) int n; char *p; { sink(n); }",
        'static const char logo[] = {\n#embed "logo.png"\n};\n' + C % "",
    ],
    "cpp": [
        "export module ring;\nimport std;\nexport " + C % "",
        "struct A { void f(this A &self, int n) { sink(n); } };",
        'struct A { explicit(true) A(int n = {}) { sink(n); } void g() = delete("no"); };',
        "template class Ring<int>;\nextern template struct Ring<char>;\n" + C % "",
        "struct A { unsigned : 3; int b : 2 = 1; int A::*p; };\n" + C % "",
        "void f(int n) pre(n > 0) { sink(n); }",
        "template <class T> concept Small = requires(T t) { t.size(); };\n" + C % "",
        C % "if consteval { g(); } else { h(); }",
        C % "(a->*m)(1); a.operator()(2); auto z = 1uz;",
        C % "auto g = [] static { return 1; }; auto h = [n] mutable { n++; };",
        C % "Point p{.x{1}}; n = n ? n : throw Bad(); auto q = new char *[n];",
        C % "auto [a, b] = g(); for (int i = 0; auto x : b) g(m[i, x] <=> a);",
        C % 'g("%" PRId64 " ms"); const char *p(&a[0]); const B &b(c->d()); delete[] (char *)p;',
        C % "operator()(1) = (unsigned(a) << 2) + (long)::g(typename T::U(1));",
        "struct A { enum : long { B = 1 }; void g(char * = nullptr) {} };\n" + C % "",
        "class A {\nQ_OBJECT\npublic slots:\nvoid f(int n) { sink(n); }\nsignals:\nvoid g(); };",
        "A::A(int n) : b(n), c(sink(n)) {}",
    ],
    "h": ["OPEN_NAMESPACE\nstruct A : public B { A(int n) : b(n) { sink(n); } };"],
    "go": [
        GO % ("", "p := new(n + 1)"),
        GO % ("type Set[T comparable] = map[T]bool", "for i := range 10 { g(i) }"),
        GO % ("func (s Stack) Map[U any](g func() U) {}", ""),
    ],
    "java": [
        JAVA % "if (n instanceof Job.Pair(Job.Shell(String a), final int b)) {}",
        JAVA % "switch (n) { case final String s -> {} case A _, B _ -> {} default -> {} }",
        JAVA % "switch (n) { case A(var a) when a > 1 -> {} case null, default -> {} }",
        JAVA % "try (var _ = open()) {} catch (Bad _) {}",
        "import module java.base;\nvoid main(String n) { sink(n); }",
        "class A extends B { A(int n) { sink(n); super(n); } }",
        "class A { void f(Object n, String @Nullable ... all) { sink(n); } }",
    ],
    "js": [
        JS % ("import defer * as big from 'big'", "using file = open(n)"),
        JS % ("export { a } from './a.json' with { type: 'json' }", "n ??= /[a--b]/v"),
        JS % ("class A { static { g() } #a; has(o) { return #a in o } accessor b = 1 }", ""),
        JS % ("function g(done: ?() => void, all: Array<?string>): void {}", ""),
        JS % ("class A { static g: any => void; static h: (boolean, any[]) => Promise<A>; }", ""),
        JS % ("import typeof T from 't';\nopaque type Row = {| +id: number |};", ""),
    ],
    "ts": [
        JS % ("export type * as Shapes from './shapes'", ""),
        JS % ("interface A {\n  a: 1\n  in_stock: 2\n  <T>(a: T): T\n  <T>(a: T & B): T\n}", ""),
        JS % ("interface A<in out T, const U> { abstract?: T }", ""),
        JS % ("type A = import('a').B<1>[]; type C = [string: 1, number?: 2]", ""),
        JS % ("abstract class A { static accessor a = 1; abstract override b(): void }", ""),
        JS % ("", "for (using a of all) g(a satisfies B); using c: C = g<typeof import('a')>()"),
    ],
    "tsx": [
        JS % ("", "g(<a href=\"/s?x=1&y=2\" title='R & D'>you & me &amp; {a && b}</a>)"),
    ],
    "py": [
        PYTHON % ("class Box[T = int, *S = *tuple[int], **P = [int]]: pass", "pass"),
        PYTHON % ("type Pair[T: int = bool] = tuple[T, T]", "g(t'{n!r}', f'{n[\"a\"]}')"),
        PYTHON % ("lazy import json", "g({**d for d in n}, [*a for a in n])"),
        PYTHON % ("", "width = (3 +\n  # why\n4)"),
        PYTHON % ("", "width = (n.\n  real if n else\n0)"),
        PYTHON % ("", "try: g()\n    except A, B: g()\n    except* C: g()"),
    ],
    "rs": [
        RUST
        % ('unsafe extern "C" { pub safe fn a(); safe static B: u8; unsafe static C: u8; }', ""),
        RUST % ("#[unsafe(no_mangle)] fn a<'a>(x: &'a u8) -> impl Sized + use<'a> {}", ""),
        RUST % ("fn a(g: impl async Fn(), h: Box<dyn 'static + Send>) {}", "g(&raw, &raw const n)"),
        RUST % ("", 'if let Some(a) = g() && a > 1 { try!(h(c"a", async || 1, const { 1 })) }'),
        RUST % ("", "let Pair { #[cfg(a)] x, .. } = g(); match n { ..5 => {} 5.. => {} }"),
        RUST % ("macro_rules! a { ($) => { ~ } }", "Pair { x, .. } = g()"),
    ],
}
# The damage goes on the third line.
BLOCKS = {
    "c": "void f(int n) {\nbefore(n);\n%s;\nif (n) { sink(n); }\n}\nvoid last(void) { g(); }",
    "cpp": "void f(int n) {\nbefore(n);\n%s;\nif (n) { sink(n); }\n}\nvoid last() { g(); }",
    "go": "package p; func f(n int) {\nbefore(n)\n%s\nif n { sink(n) }\n}\nfunc last() { g() }",
    "java": "void f(int n) {\nbefore(n);\n%s;\nif (n) { sink(n); }\n}\nvoid last() { g(); }",
    "js": "function f(n) {\nbefore(n);\n%s;\nif (n) { sink(n); }\n}\nfunction last() { g(); }",
    "py": "def f(n):\n    before(n)\n    %s\n    if n:\n        sink(n)\ndef last():\n    g()",
    "rs": "fn f(n: u8) {\nbefore(n);\n%s;\nif n { sink(n); }\n}\nfn last() { g(); }",
    "ts": "function f(n: N) {\nbefore(n);\n%s;\nif (n) { sink(n); }\n}\nfunction last() { g(); }",
}
DAMAGE = ["x = a ?? @ b => % c", "use(a, <| b |>, [c ~> d])", "x = (1 +", "a b c d 1 2"]


def dump_all(folder, texts):
    """{file name: facts}, from one process."""
    project = Project(folder).write({name: f"{text}\n".encode() for name, text in texts.items()})
    dumps = re.split(r"^(?=language )", project.execute(DUMP_IR, *texts).stdout, flags=re.MULTILINE)
    return dict(zip(texts, dumps[1:], strict=True))


VALID = {f"{i}.{kind}": text for kind in CURRENT for i, text in enumerate(CURRENT[kind])}
DAMAGED = {f"{i}.{kind}": BLOCKS[kind] % bad for kind in BLOCKS for i, bad in enumerate(DAMAGE)}


@pytest.fixture(scope="module")
def valid(tmp_path_factory):
    return dump_all(tmp_path_factory.mktemp("valid"), VALID)


@pytest.fixture(scope="module")
def damaged(tmp_path_factory):
    return dump_all(tmp_path_factory.mktemp("damaged"), DAMAGED)


@pytest.mark.parametrize("name", VALID)
def test_current_syntax_is_read_whole(valid, name):
    assert "region error" not in valid[name], VALID[name]
    assert re.search(r"call \S*\bsink, n\b", valid[name]), VALID[name]


@pytest.mark.parametrize("name", DAMAGED)
def test_damage_costs_its_own_statement(damaged, name):
    functions = read_functions(damaged[name])
    assert functions["f"].may_follow("before", "sink")
    assert functions["f"].guards("sink") == {"n": True}
    assert functions["last"].call("g")
    assert set(re.findall(r"region error lines (\S+)", damaged[name])) == {"3-3"}


# The lexer is handed long names and comments in one step, and these only look like them.
LOOKALIKES = {
    "string.js": "function f(n) { a = `\n// text`; sink(n) }",
    "block.js": "function f(n) { a = `\n/* text`; sink(n)\n/* note */ }",
    "template.js": "function f(n) { a = `first_row_${sink(n)}` }",
    "string.py": 'def f(n):\n    a = """\n# text"""; sink(n)',
    "prefix.py": "def f(n):\n    a = rB'\\\\' + F'{sink(n)}'",
    "raw.go": "package p\nfunc f(n int) { a := `\n// text`; sink(n) }",
    "inner.java": "class A { void f(int n) { /* a\n// b */ sink(n); /* c */ } }",
    "nested.rs": "fn f(n: u8) {\n/* a /* b */ c */ sink(n);\n}",
    "keyword.cpp": 'void f(int n) { g(R"long_tag(")long_tag", static_cast<long>(sink(n))); }',
    "long.java": JAVA % ("\n// " + "é word" * 200 + "\n" + " " * 600),
}


def test_text_that_looks_like_a_comment_or_a_name_hides_no_code(tmp_path):
    for name, facts in dump_all(tmp_path, LOOKALIKES).items():
        assert "region error" not in facts, name
        assert re.search(r"call \S*\bsink, n\b", facts), name
