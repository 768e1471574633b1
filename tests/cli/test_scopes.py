"""The command line, .bugs.yml, scopes and pins."""

import shutil

import pytest
import yaml
from support.harness import SOURCE
from support.samples import NET, filler

CONFIG = """\
name: Demo
scopes:
  core:
    paths: [core]
    pins:
      Small things: [small/*.c, gone.c]
"""


def selected(record):
    return [file["path"] for file in record["files"] if file["selected"]]


def rank(project, *words, **options):
    return project.json("--rank-only", "--no-clang", *words, **options)


@pytest.fixture
def pinned(project):
    big = {f"core/big{n}.c": filler(f"big{n}", 3) for n in range(14)}
    small = {f"core/small/s{n}.c": f"int s{n};\n" for n in range(4)}
    return project.write(big | small | {"other/net.c": NET, ".bugs.yml": CONFIG})


@pytest.mark.parametrize(("top", "unpinned"), [("2", 2), ("12", 10), ("16", 12), ("all", 14)])
def test_pins_count_but_never_crowd_out_the_best(pinned, top, unpinned):
    record = rank(pinned, "core", "--top", top)
    chosen = [file for file in record["files"] if file["selected"]]
    assert [file["component"] for file in chosen if file["pinned"]] == ["Small things"] * 4
    assert len(chosen) == 4 + unpinned
    assert record["coverage"]["files"] == {"selected": 4 + unpinned, "total": 18}


def test_a_stale_pin_warns(pinned):
    result = pinned.run("--rank-only", "core", "--no-clang")
    assert "warning: the pin gone.c" in result.stderr
    assert "gone.c" not in pinned.run("--rank-only", "other", "--no-clang").stderr


def test_a_missing_path_of_a_scope_warns(project):
    project.write({".bugs.yml": "scopes: {a: {paths: [src, lbi]}}", "src/a.py": "a = 1\n"})
    assert "covers lbi, which does not exist" in project.run("--rank-only", "a").stderr


def test_the_scope_is_the_current_folder_and_the_root_is_above(pinned):
    record = rank(pinned, cwd=pinned.root / "other")
    assert (record["root"], record["scope"]) == (str(pinned.root), "other")
    assert (
        record
        == rank(pinned, "-C", "other")
        == rank(pinned, pinned.root / "other", cwd=pinned.home)
    )


def test_a_folder_may_be_named_like_a_command(project):
    project.write({"triage/net.c": NET, "main.c": "int x;\n"}).commit()
    assert selected(rank(project, "./triage")) == ["triage/net.c"]


def test_a_file_named_outright_is_audited_whatever_it_looks_like(project):
    project.write({"tests/net.c": NET}).commit()
    assert "Nothing to rank" in project.run("--rank-only").stdout
    assert selected(rank(project, "tests/net.c")) == ["tests/net.c"]


def test_a_component_is_a_crate_a_package_or_a_folder(project):
    project.write(
        {
            "vm/Cargo.toml": '[package]\nversion = "1.0.0"\nname = "vm-core"\n',
            "vm/src/deep/lib.rs": "fn f() {}\n",
            "web/package.json": '{\n  "name": "site"\n}\n',
            "web/lib/app.js": "function f() {}\n",
            "pkg/store/db.go": "package store\n",
        }
    )
    assert {file["component"] for file in rank(project)["files"]} == {
        "vm-core",
        "site",
        "pkg/store",
    }


@pytest.mark.parametrize(
    ("words", "config", "message"),
    [
        (["cor"], CONFIG, 'did you mean "core"'),
        (["gaet"], "", "did you mean `bugs gate`"),
        (["--fail-on", "hihg"], "", 'did you mean "high"? Choose from: low, medium, high'),
        (["--format", "xml"], "", "text, markdown, json"),
        (["--rank-onyl"], "", "did you mean --rank-only"),
        (["--top", "0"], "", '"all"'),
        (["--shard", "5/4"], "", "I/N"),
        (["--hunters", "26"], "", "1 to 25"),
        (["--max-cost", "$5"], "", "plain number"),
        (["--staged"], "", "bugs gate"),
        (["-C", "nowhere"], "", "nowhere"),
        (["--config", "none.yml"], "", "none.yml"),
        ([], "name: x\nexlude: [a]\n", '.bugs.yml:2: unknown key "exlude"; did you mean "exclude"'),
        ([], "scopes:\n  a:\n    path: [x]\n", '.bugs.yml:3: unknown key "path"'),
        ([], "gate: {fail_on: severe}\n", "low, medium, high, critical, never"),
        ([], "model: opus\n", "a repository cannot set"),
        ([], "threat_model: docs/gone.md\n", "does not exist"),
        ([], "threat_model: ../home/notes.md\n", "outside the repository"),
        ([], "name: a\nname: b\n", "given twice"),
        ([], "exclude:\n\t- a\n", ".bugs.yml:2: not valid YAML"),
        ([], "exclude: " + "[" * 100000, "limit of 32"),
        (
            [],
            "a: &a [x]\n"
            + "".join(
                f"{chr(98 + n)}: &{chr(98 + n)} [{f'*{chr(97 + n)},' * 9}]\n" for n in range(12)
            ),
            "fewer aliases",
        ),
        ([], "#" * (2 << 20), "limit of 1"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_mistakes_are_named_with_their_remedy(project, words, config, message):
    project.write({".bugs.yml": config.encode()})
    result = project.run(*words, status=2)
    assert message in result.stderr and not result.stdout


def test_a_threat_model_cannot_be_a_link_out_of_the_tree(project):
    (project.home / "private.md").write_text("swordfish")
    project.write({".bugs.yml": "threat_model: model.md\n", "net.c": NET})
    (project.root / "model.md").symlink_to(project.home / "private.md")
    assert "leads out" in project.run("brief", status=2).stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_configuration_is_read_as_people_save_it(pinned, encoding):
    clean = rank(pinned, "core")
    saved = CONFIG.replace("[core]", "[./core/]").replace("small/", "small\\").replace("\n", "\r\n")
    pinned.write({".bugs.yml": saved.encode(encoding)})
    assert rank(pinned, "core") == clean


def test_the_documented_example_loads(project):
    example = SOURCE / "docs/examples/hypervisor.bugs.yml"
    shutil.copy(example, project.root / ".bugs.yml")
    pins = yaml.safe_load(example.read_text())["scopes"]["dhv"]["pins"]
    project.write(
        {f"packages/rust/dhv/{path}": "fn f() {}\n" for paths in pins.values() for path in paths}
    )
    record = rank(project, "dhv")
    assert len(selected(record)) == 28 and not record["warnings"]


def test_the_cache_stays_out_of_the_tree_unless_asked(project):
    project.write({"net.c": NET})
    at_home = {"HOME": str(project.root)}
    assert "--cache-dir" in project.run("--rank-only", env=at_home).stderr
    assert [path.name for path in project.root.iterdir()] == ["net.c"]
    project.run("--rank-only", "--cache-dir", "kept", env=at_home)
    assert (project.root / "kept").is_dir()
