"""Release 0.1.0 took the names of later commands for scopes, and its command lines keep working."""

import json

from support.harness import BUGS
from support.mcp_client import McpServer
from support.samples import NET

LATER = ["init", "doctor", "status", "merge", "recheck", "mcp"]
AUDIT = ["--no-clang", "--strict", "--fail-on", "high", "--format", "json"]


def test_a_folder_or_a_configured_scope_of_that_name_is_still_audited(project):
    project.write({f"{name}/net.c": NET for name in LATER[1:]} | {"boot/net.c": NET})
    project.write({".bugs.yml": "scopes: {init: {paths: [boot]}}\n"})
    for name in LATER:
        result = project.run("-C", project.root, name, *AUDIT, cwd=project.home, status=1)
        assert json.loads(result.stdout)["scope"] == name
        assert f"`bugs --{name}`" in result.stderr


def test_an_audit_leaves_the_input_of_a_shell_loop_alone(project):
    project.write({"mcp/net.c": NET})
    script = f"echo next | {{ {BUGS} mcp --no-clang -o record.json >/dev/null; cat; }}"
    assert project.execute("sh", "-c", script).stdout == "next\n"
    assert json.loads((project.root / "record.json").read_text())["scope"] == "mcp"


def test_the_commands_can_be_reached_beside_such_folders(project):
    project.write({f"{name}/net.c": "int one(void) { return 1; }\n" for name in LATER})
    project.run("--init", "--no-clang", "-q")
    assert (project.root / ".bugs.yml").exists()
    ledger = ["--ledger", project.home / "ledger", "--no-clang"]
    assert project.json("status", *ledger)["functions"]["never"] == len(LATER)
    project.run("--no-clang", "-o", "record.json")
    assert project.json("recheck", "record.json", "--no-clang")["command"] == "recheck"
    with McpServer(project.root, project.home, "--no-clang") as server:
        assert server.request("ping")["result"] is not None
