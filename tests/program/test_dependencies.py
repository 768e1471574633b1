"""What `look def` and `look read` show of dependencies, and the names that manifests give."""

import json

import pytest
from program.sample import TOKEN
from support.model_server import ModelServer
from support.samples import call, report

REGISTRY = "../home/.cargo/registry/src/index-0"
QUEUE = f"""
    pub struct Queue {{ next: u16 }}
    impl Queue {{
        /// Takes the next one.
        pub fn pop(&mut self) -> u16 {{
            let token = "{TOKEN}";
            self.next
        }}
    }}
    pub trait Bytes {{ fn read_obj(&self) -> u8 {{ 0 }} }}
    pub struct Stack;
    impl Stack {{ pub fn pop(&self) {{}} }}
    macro_rules! ring_of {{ () => {{}}; }}
"""


def look(project, *words, **options):
    return project.json("--no-clang", "look", *words, **options)


def paths(project, name, **options):
    return [each["path"] for each in look(project, "def", name, **options)["results"]]


def lock(name, version, source="registry+https://example.invalid/index"):
    return f'[[package]]\nname = "{name}"\nversion = "{version}"\nsource = "{source}"\n'


def crate(folder, name, version, code=QUEUE):
    manifest = f'[package]\nname = "{name}"\nversion = "{version}"\n'
    return {f"{folder}/Cargo.toml": manifest, f"{folder}/src/lib.rs": code}


@pytest.fixture
def app(project):
    project.write(crate(".", "app", "0.1.0", "pub fn run() {}\n"))
    project.write({"Cargo.lock": lock("ring-buf", "1.2.0")})
    project.write(crate(f"{REGISTRY}/ring-buf-1.2.0", "ring-buf", "1.2.0"))
    project.write(crate(f"{REGISTRY}/ring-buf-1.3.0", "ring-buf", "1.3.0"))
    return project.write(crate(f"{REGISTRY}/other-1.0.0", "other", "1.0.0", "fn private() {}\n"))


def test_def_shows_the_locked_version_with_credentials_masked(app):
    (found,) = look(app, "def", "Queue::pop")["results"]
    assert found["path"] == "dependency:ring-buf@1.2.0/src/lib.rs"
    assert (found["package"], found["version"]) == ("ring-buf", "1.2.0")
    assert (found["first_line"], found["line"], found["last_line"]) == (3, 4, 7)
    (read,) = look(app, "read", found["path"] + ":3-7")["results"]
    assert read["text"] == found["text"]
    assert "let token" in found["text"]
    assert TOKEN not in found["text"]


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("pop", [4, 11]),
        ("Queue.next", [1]),
        ("ring_of!", [12]),
        ("Queue::read_obj", [9]),
        ("Unknown::pop", []),
        ("private", []),
    ],
)
def test_names(app, name, lines):
    assert sorted(each["line"] for each in look(app, "def", name)["results"]) == lines


def test_the_tree_comes_first_unless_the_package_is_named(app):
    app.write({"src/lib.rs": "pub struct Queue;\n"})
    assert paths(app, "Queue") == ["src/lib.rs"]
    assert "dependency:ring-buf@1.2.0/src/lib.rs" in paths(app, "ring_buf::Queue")


def test_a_lock_file_that_git_ignores_counts(app):
    app.write({".gitignore": "Cargo.lock\n"}).git("init", "-q")
    assert paths(app, "Stack") == ["dependency:ring-buf@1.2.0/src/lib.rs"]


def test_a_long_definition_is_cut_and_can_be_continued(app):
    app.write({f"{REGISTRY}/ring-buf-1.2.0/src/long.rs": "fn long() {\n" + "f();\n" * 300 + "}\n"})
    answer = look(app, "def", "long")
    assert answer["results"][0]["last_line"] == 200
    assert answer["notes"][0].endswith("read dependency:ring-buf@1.2.0/src/long.rs:201-302")


def test_vendored_crates_and_checkouts(project):
    git = lock("b", "2.0.0", "git+https://example.invalid/b#abcdef0123")
    project.write({"Cargo.lock": lock("a", "1.0.0") + git, "src/lib.rs": "fn run() {}\n"})
    project.write(crate("vendor/a", "a", "1.0.0", "fn find() {}\n"))
    project.write(crate("../cargo/git/checkouts/b-0/abcdef0/b", "b", "2.0.0", "fn find() {}\n"))
    project.write(crate("../cargo/git/checkouts/b-0/0000000/b", "b", "2.0.0", "fn stale() {}\n"))
    env = {"CARGO_HOME": str(project.root.parent / "cargo")}
    assert paths(project, "find", env=env) == [
        "dependency:a@1.0.0/src/lib.rs",
        "dependency:b@2.0.0/src/lib.rs",
    ]
    assert paths(project, "stale", env=env) == []


def test_go_modules_follow_their_replacements(project):
    project.write(
        {
            "go.mod": """
                module example.com/app // ours
                require (
                    example.com/Big v1.0.0 // indirect
                    example.com/old v1.0.0
                    example.com/local v1.0.0
                )
                replace example.com/old => example.com/new v2.0.0
                replace example.com/local v1.0.0 => ../home/go/pkg/mod/example.com/local@v1.0.0
            """,
            "main.go": "package main\nfunc main() {}\n",
        }
    )
    for module in ("!big@v1.0.0", "old@v1.0.0", "new@v2.0.0", "local@v1.0.0"):
        code = "package p\nfunc (c *Conn) Dial() {}\n"
        project.write({f"../home/go/pkg/mod/example.com/{module}/p.go": code})
    assert paths(project, "Dial") == [
        "dependency:example.com/Big@v1.0.0/p.go",
        "dependency:example.com/new@v2.0.0/p.go",
    ]


def test_node_modules(project):
    ranges = {"@web/router": "^1.0.0", "stale": "2.0.0", "linked": "file:../x"}
    project.write({"package.json": json.dumps({"dependencies": ranges}), "app.js": "run();\n"})
    for name in [*ranges, "unnamed"]:
        project.write({f"node_modules/{name}/package.json": '{"version": "1.1.0"}'})
        project.write({f"node_modules/{name}/index.js": "function route() {}\n"})
    assert paths(project, "route") == ["dependency:@web/router@1.1.0/index.js"]
    locked = {"packages": {"node_modules/unnamed": {"version": "1.1.0"}}}
    project.write({"package-lock.json": json.dumps(locked)})
    assert paths(project, "route") == ["dependency:unnamed@1.1.0/index.js"]


def test_a_virtualenv_gives_only_the_files_of_the_distribution(project):
    site = "../env/lib/python3.11/site-packages"
    project.write(
        {
            "requirements.txt": "-r more.txt\nWeb.Kit[fast]==3.0 ; python_version > '3'\n",
            "app.py": "run()\n",
            f"{site}/web_kit-3.0.dist-info/RECORD": "webkit/io.py,,\n../up.py,,\n",
            **{f"{site}/{n}.py": "def serve(): pass\n" for n in ("webkit/io", "other", "../up")},
        }
    )
    env = {"VIRTUAL_ENV": str(project.root.parent / "env")}
    assert paths(project, "serve", env=env) == ["dependency:Web.Kit@3.0/webkit/io.py"]


@pytest.mark.parametrize(
    ("name", "version"),
    [("../../../../own", "1"), ("ring-buf", "1.2.0/../../../../../own-1"), ("linked", "1")],
)
def test_a_lock_file_cannot_lead_out_of_the_cache(app, name, version):
    app.write(crate("../home/own-1", name, version, "fn private() {}\n"))
    (app.root / REGISTRY / "linked-1").symlink_to(app.home / "own-1")
    (app.root / "vendor").mkdir()
    (app.root / "vendor/linked").symlink_to(app.home / "own-1")
    app.write({"Cargo.lock": lock(name, version)})
    assert paths(app, "private") == []


def test_a_change_under_review_cannot_ask_for_a_package_in_the_cache(app):
    def answers_in_a_gate(*calls):
        with ModelServer(lambda request: [*calls, report()][len(request.results)]) as server:
            app.run("gate", "--base", "HEAD", "--no-clang", "--no-cache", *server.options())
        return [result.text for result in server.requests[-1].results]

    app.commit()
    app.write({"src/lib.rs": "pub fn run(index: usize) -> u8 { [1, 2][index] }\n"})
    assert "pub struct Stack" in answers_in_a_gate(call("def", arg="Stack"))[0]
    app.write({"Cargo.lock": lock("other", "1.0.0")})
    defined, read = answers_in_a_gate(
        call("def", arg="private"), call("read", arg="dependency:other@1.0.0/src/lib.rs")
    )
    assert "edits a manifest" in defined and "fn private" not in defined + read
    assert paths(app, "private") == ["dependency:other@1.0.0/src/lib.rs"]


@pytest.mark.parametrize("file", ["../other-1.0.0/src/lib.rs", "src/link.rs", "Cargo.toml"])
def test_read_gives_nothing_but_the_source_of_the_package(app, file):
    (app.root / REGISTRY / "ring-buf-1.2.0/src/link.rs").symlink_to("../../other-1.0.0/src/lib.rs")
    result = app.run("--no-clang", "look", "read", f"dependency:ring-buf@1.2.0/{file}", status=2)
    assert "not a source file of a dependency" in result.stderr
    assert paths(app, "private") == []


@pytest.mark.parametrize(
    ("manifest", "text"),
    [
        ("Cargo.toml", "[package] # ours\nkeywords = [\n['a'],\n]\n'name' = 'right'\n"),
        ("Cargo.toml", '\ufeffpackage.name = "right"\r\n'),
        ("package.json", '{"author": {\n  "name": "wrong"}, "name": "right"}'),
        ("pyproject.toml", '[[tool.index]]\nname = "wrong"\n[project]\nname = "right"\n'),
    ],
)
def test_a_component_is_named_by_its_manifest(project, manifest, text):
    project.write({f"part/{manifest}": text.encode(), "part/a.py": "def f(x):\n    return x\n"})
    assert [each["component"] for each in project.json("--no-clang")["files"]] == ["right"]
