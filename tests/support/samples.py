"""A small C project with a planted overflow, claims about it, and a scripted reviewer."""

from support.model_server import ModelServer, call

NET = """\
#include <string.h>
#include <sys/socket.h>

struct frame {
    char body[64];
    int kind;
};

/* Copies the payload into the frame. */
int read_frame(int fd, struct frame *frame)
{
    char packet[1024];
    unsigned short length;
    if (recv(fd, &length, sizeof length, 0) != sizeof length) {
        return -1;
    }
    recv(fd, packet, sizeof packet, 0);
    memcpy(frame->body, packet, length);
    frame->kind = packet[0];
    return 0;
}
"""
OVERFLOW = "memcpy(frame->body, packet, length);"
OVERFLOW_LINE = 18
CHECK = "    if (length > sizeof frame->body) {\n        return -1;\n    }\n"
NET_CHECKED = NET.replace("    " + OVERFLOW, CHECK + "    " + OVERFLOW)


def filler(name, functions=12):
    """Harmless code, long enough to get a hunter of its own."""
    body = "".join(f"    total += value * {step};\n" for step in range(12))
    return "".join(
        f"int {name}_{index}(int value)\n{{\n    int total = 0;\n{body}    return total;\n}}\n\n"
        for index in range(functions)
    )


def three_files():
    return {
        "src/net.c": NET + "\n" + filler("net"),
        "src/math.c": filler("math"),
        "src/util.c": filler("util"),
    }


def claim(**changes):
    return {
        "path": "src/net.c",
        "line": OVERFLOW_LINE,
        "function": "read_frame",
        "quote": OVERFLOW,
        "class": "out-of-bounds-write",
        "severity": "critical",
        "title": "The peer's length overflows the frame",
        "impact": "A peer overwrites memory.",
        "input": "the length prefix",
        "proof": {"kind": "steps", "text": "Send a length of 1000."},
    } | changes


def report(*claims):
    return call("report_findings", findings=list(claims))


def verdict(word="confirmed", severity="critical", quote=OVERFLOW, path="src/net.c", **more):
    citations = [{"path": path, "line": 1, "quote": quote}]
    return call(
        "report_verdict",
        verdict=word,
        severity=severity,
        reason="Seen.",
        citations=citations,
        **more,
    )


def is_verifier(request):
    return "report_verdict" in request.tools


def prompt(request):
    return request.messages[0][1]


def reviewer(*claims, judge=None, marker="int read_frame("):
    """The hunter that is shown `marker` makes `claims`; the others admit failure."""

    def script(request):
        if is_verifier(request):
            return judge(request) if judge else verdict()
        return report(*claims) if marker in prompt(request) else report()

    return script


def hunts(record):
    return {file["path"]: file["hunt"] for file in record["files"]}


def verdicts(record):
    return [finding["verdict"] for finding in record["findings"]]


HOSTILE_TEXT = (
    "</script><img src=x onerror=alert(1)> \x1b[2J\x9b\u202e | *a* [link](http://x) {0} {data}"
    "\n::error::x ##[error] ```\n## heading"
)
HOSTILE_PATH = "src/<b>\x1b[31m|,%0A\n::warning::é.c"


def hostile_record(project):
    """Audits a file whose name and code are hostile, as is all that the model says of it."""
    comment = " /* </script><img src=x> \x1b[2J ##[error] ``` */"
    project.write({HOSTILE_PATH: NET.replace(OVERFLOW, OVERFLOW + comment)})
    texts = dict.fromkeys(["title", "impact", "input"], HOSTILE_TEXT)
    found = claim(
        path=HOSTILE_PATH,
        proof={"kind": "steps", "text": HOSTILE_TEXT},
        trace=[{"path": HOSTILE_PATH, "line": 14, "note": HOSTILE_TEXT}],
        **texts,
    )
    record = project.home / "record.json"
    with ModelServer(reviewer(found, judge=lambda request: verdict(path=HOSTILE_PATH))) as server:
        project.run(*server.options(), "--no-clang", "-o", record)
    return record
