"""Audits through real servers. A model this small finds nothing, or talks nonsense. What counts is
that the report is true to whatever it said."""

import json
from pathlib import Path

import pytest

SAMPLE = (Path(__file__).parent / "fixtures" / "frame.c").read_text()
TROUBLE_WITH_THE_MODEL = ("no usable answer", "cut off")
ROUTES = {
    "chat": ("llama_server", "/v1"),
    "anthropic": ("llama_server", ""),
    "openai": ("llama_server", "/v1"),
    "ollama": ("ollama", ""),
}


def audit(project, provider, url, source=SAMPLE, model="small", **limits):
    config = project.home / ".config" / "bugs" / "config.yml"
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text(json.dumps({"models": {model: {"window": 8192, "max_output": 96} | limits}}))
    project.write({"frame.c": source})
    words = ["--model", f"{provider}/{model}", "--base-url", url, "--format", "json"]
    result = project.run(*words, status=None, timeout=1200)
    assert result.returncode in (0, 3), result.stderr
    record = json.loads(result.stdout)
    (file,) = record["files"]
    print(provider, file["hunt"], file.get("note"), record["usage"])
    assert record["complete"] == (result.returncode == 0)
    return record, file


@pytest.mark.parametrize("provider", ["chat", "anthropic", "openai"])
def test_an_audit_completes_through_real_tool_calls(project, request, provider):
    """The chat template leads the model to a look-up, and then to an empty report."""
    server, base = ROUTES[provider]
    record, file = audit(project, provider, request.getfixturevalue(server) + base)
    assert (record["complete"], file["hunt"], record["usage"]["requests"]) == (True, "no_bug", 2)


def test_an_audit_completes_on_the_models_own_answer(project, ollama):
    """Nothing leads the model here: it has no tools, and Ollama holds it to the answer's schema."""
    record, _ = audit(project, "ollama", ollama, model="plain", max_output=700)
    print(json.dumps(record["findings"], indent=1))
    assert record["complete"]
    for finding in record["findings"]:
        assert finding["verdict"] == "rejected" or finding["quote"].strip() in SAMPLE


def test_nonsense_is_reported_truthfully(project, ollama):
    """Ollama does not hold tool calls to a schema, and drops those that the model mangles."""
    record, file = audit(project, "ollama", ollama)
    assert min(record["usage"][key] for key in ("requests", "input_tokens", "output_tokens")) > 0
    if file["hunt"] == "incomplete":
        assert not record["complete"]
        assert any(words in file["note"] for words in TROUBLE_WITH_THE_MODEL)
    else:
        assert file["hunt"] in ("found", "no_bug")
    for finding in record["findings"]:
        if finding["verdict"] != "rejected":
            assert finding["quote"].strip() in SAMPLE


@pytest.mark.parametrize("provider", ROUTES)
def test_a_cut_off_reply_is_never_clean(project, request, provider):
    server, base = ROUTES[provider]
    _, file = audit(project, provider, request.getfixturevalue(server) + base, max_output=4)
    assert file["hunt"] == "incomplete" and "cut off" in file["note"]


@pytest.mark.parametrize("provider", ["chat", "anthropic", "ollama"])
def test_an_overlong_prompt_is_never_cut_silently(project, request, provider):
    """The configuration overstates the window, so only the server can notice."""
    server, base = ROUTES[provider]
    table = "".join(
        f"    {', '.join(str(row * 97 + n) for n in range(12))},\n" for row in range(200)
    )
    source = f"{SAMPLE}\nconst int TABLE[] = {{\n{table}}};\n"
    url = request.getfixturevalue(server) + base
    record, file = audit(project, provider, url, source, window=65536)
    assert (file["hunt"], record["usage"]["output_tokens"]) == ("incomplete", 0)
    assert "`window`" in file["note"]
