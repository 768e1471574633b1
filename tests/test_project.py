"""What holds of the manual and of an installation."""

import re

from support.harness import BUILD, SOURCE
from support.samples import NET


def test_help_names_every_option_and_look_up(project):
    text = project.run("--help").stdout
    options = re.findall(
        r'(?:FLAG|VALUE|LIST)\("([\w-]+)", (?:0|\'(\w)\')',
        (SOURCE / "src/cli/options.c").read_text(),
    )
    assert options and all(
        f"--{name} " in text or f"-{letter} " in text for name, letter in options
    )
    verbs = project.run("look", "nonsense", "x", status=2).stderr.rpartition(": ")[2]
    assert all(f"\n  {verb} " in text for verb in verbs.strip().split(", "))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_in_the_docs_lead_somewhere():
    for page in [SOURCE / "README.md", *(SOURCE / "docs").glob("*.md")]:
        for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), (page, name)
            assert not anchor or anchor in anchors_of(target), (page, name, anchor)


def test_the_linters_pass_over_only_the_build_folders_at_the_top(project):
    ours = ["proof/build/cargo.c", "proof/builder/a.c"]
    project.write(dict.fromkeys([*ours, "build/a.c", "build-old/a.c", "tests/fixtures/a.c"], ""))
    script = f"source {SOURCE}/scripts/common.sh; sources '*.c'"
    listed = project.execute("bash", "-c", script).stdout.split("\0")[:-1]
    assert sorted(listed) == [f"./{path}" for path in ours]


def test_an_installation_runs_by_itself(project):
    stage = project.home / "stage"
    project.execute("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", stage)
    (program,) = stage.rglob("bin/bugs")
    project.write({"net.c": NET})
    assert '"clang":\ttrue' in project.execute(program, "--rank-only", "--format", "json").stdout
    share = program.parents[1] / "share"
    assert "\\-\\-rank\\-only" in (share / "man/man1/bugs.1").read_text()
    assert "tree-sitter-rust" in (share / "doc/bugs/NOTICES").read_text()
    assert (share / "zsh/vendor-completions/_bugs").exists()
    assert (share / "fish/vendor_completions.d/bugs.fish").exists()
    complete = "COMP_WORDS=(bugs --format sa) COMP_CWORD=2; _bugs; echo ${COMPREPLY[@]}"
    script = f"source {share}/bash-completion/completions/bugs; {complete}"
    assert project.execute("bash", "-c", script).stdout == "sarif\n"
