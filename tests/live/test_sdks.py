"""The makers' own SDKs read a stream to the same message as we do, wherever it is split."""

import json

import pytest
from support.harness import BUILD
from support.model_server import PROTOCOLS, Call, Reply, Request

AWKWARD = 'é ☃ 🐛 "quoted" \\ \u2028 data: [DONE]\r\n\nevent: error'
REPLIES = {
    "text": Reply(AWKWARD, cached_tokens=3),
    "calls": Reply("Two.", [Call("grep", {"for": AWKWARD, "in": [1, None]}), Call("list", {})]),
    "cut off": Reply("The bug is at", cut_off=True),
    "refusal": Reply(refusal=True),
}
SCHEMA = {
    "type": "object",
    "properties": {"name": {"enum": ["main", "recv"]}},
    "required": ["name"],
    "additionalProperties": False,
}
TOOL = {"name": "look", "description": "Looks a name up."}
QUESTION = [{"role": "user", "content": "Use the tool to look up recv."}]
REQUESTS = {
    "anthropic": {"messages": QUESTION, "max_tokens": 60},
    "chat": {"messages": QUESTION, "max_tokens": 60, "stream_options": {"include_usage": True}},
    "openai": {"input": QUESTION, "max_output_tokens": 60},
}
TOOLS = {
    "anthropic": [TOOL | {"input_schema": SCHEMA}],
    "chat": [{"type": "function", "function": TOOL | {"parameters": SCHEMA}}],
    "openai": [TOOL | {"type": "function", "parameters": SCHEMA}],
}


@pytest.fixture
def read_alike(project, sdk_reader):
    def read(provider, body):
        ours = project.execute(BUILD / "tests" / "read_stream", provider, stdin=body.decode())
        theirs = project.execute(*sdk_reader, provider, stdin=body.decode())
        assert json.loads(ours.stdout) == json.loads(theirs.stdout)
        return json.loads(ours.stdout)

    return read


@pytest.mark.parametrize("provider", REQUESTS)
@pytest.mark.parametrize("name", REPLIES)
def test_scripted_streams(read_alike, provider, name):
    request = Request(provider, "", {}, {"model": "any"} | REQUESTS[provider], 400)
    reply = read_alike(provider, b"".join(PROTOCOLS[provider].stream(request, REPLIES[name])))
    assert reply["text"] == REPLIES[name].text


@pytest.mark.parametrize("provider", REQUESTS)
def test_real_text(read_alike, llama_server, post, provider):
    url = llama_server + PROTOCOLS[provider].base + PROTOCOLS[provider].route
    short = {"max_output_tokens" if provider == "openai" else "max_tokens": 12}
    assert read_alike(provider, post(url, REQUESTS[provider] | {"stream": True} | short))["text"]


@pytest.mark.parametrize("provider", REQUESTS)
def test_real_tool_calls(read_alike, llama_server, post, provider):
    url = llama_server + PROTOCOLS[provider].base + PROTOCOLS[provider].route
    extra = {"stream": True, "tools": TOOLS[provider]}
    reply = read_alike(provider, post(url, REQUESTS[provider] | extra))
    assert reply["calls"][0]["arguments"]["name"] in ("main", "recv")
