"""--focus and --like move the files that match above all others, and reach the briefs."""

import pytest

FILES = {
    "net.c": """
        #include <string.h>
        #include <sys/socket.h>

        void parse_packet(int socket)
        {
            char packet[256], header[16];
            recv(socket, packet, sizeof packet, 0);
            memcpy(header, packet + 1, packet[0]);
        }
    """,
    "door.py": """
        def enter(who, password):
            return login(who, password)
    """,
    "shop.py": """
        def total(basket):
            return sum(item.price for item in basket) - discountCoupons(basket)
    """,
    "tiles.c": """
        void clear_all(void)
        {
            reset();
        }

        void *grow_tiles(struct atlas *atlas)
        {
            return reallocarray(atlas->tiles, 1, atlas->rows * atlas->stride);
        }
    """,
}

PATCH = """\
From: a peer
Subject: Check the password before login

diff --git a/src/sprites.c b/src/sprites.c
--- a/src/sprites.c
+++ b/src/sprites.c
@@ -10,3 +10,3 @@ static int grow_sprites(struct sheet *sheet)
 {
-    void *more = reallocarray(sheet->sprites, 1, sheet->rows * sheet->stride);
+    void *more = reallocarray(sheet->sprites, sheet->rows, sheet->stride);
     if (!more)
diff --git a/tests/test_shop.py b/tests/test_shop.py
--- a/tests/test_shop.py
+++ b/tests/test_shop.py
@@ -1 +1,2 @@
 def total(basket):
+    discountCoupons(basket, item.price)
"""


@pytest.fixture
def tree(project):
    return project.write(FILES)


def ranked(tree, *words):
    return tree.json("--rank-only", "--no-clang", *words)["files"]


def like(tree, patch):
    (tree.home / "fix.patch").write_bytes(patch.encode())
    return "--like", tree.home / "fix.patch"


@pytest.mark.parametrize(
    "focus, path",
    [
        ("bugs in the handling of a coupon", "shop.py"),
        ("authentication", "door.py"),
        ("grow_tiles", "tiles.c"),
    ],
)
def test_focus_lifts_the_file_about_it(tree, focus, path):
    first, second, *_ = ranked(tree, "--focus", focus)
    assert (first["path"], second["path"]) == (path, "net.c")
    assert first["reasons"][0]["signal"] == "focus"


@pytest.mark.parametrize("focus", ["zebras", "", "日本語"])
def test_a_focus_that_nothing_matches_changes_nothing(tree, focus):
    assert ranked(tree, "--focus", focus) == ranked(tree)


@pytest.mark.parametrize(
    "patch",
    [PATCH, PATCH.replace("\n", "\r\n"), PATCH[PATCH.index("@@") : PATCH.index("     if")]],
    ids=["mail", "crlf", "bare hunk"],
)
def test_like_lifts_the_variant_and_ignores_the_message_and_tests(tree, patch):
    first, second, *_ = ranked(tree, *like(tree, patch))
    assert (first["path"], second["path"]) == ("tiles.c", "net.c")
    assert first["functions"][0]["name"] == "grow_tiles"
    assert first["reasons"][0]["line"] == 8
    assert "`reallocarray`" in first["reasons"][0]["text"]


def test_briefs_hold_the_topic_the_patch_and_the_places(tree):
    brief = tree.run("brief", "tiles.c", "--focus", "atlas sizes", *like(tree, PATCH)).stdout
    assert "atlas sizes" in brief
    assert "-    void *more = reallocarray(" in brief
    assert "`reallocarray` (line 8)" in brief
    assert "test_shop" not in brief


def test_a_huge_patch_is_cut_in_the_brief_and_says_so(tree):
    patch = PATCH[: PATCH.index("     if")] + "".join(f"+ call{n}();\n" for n in range(5000))
    brief = tree.run("brief", "tiles.c", *like(tree, patch)).stdout
    assert "the rest is left out" in brief and "call4999" not in brief


def test_what_is_no_diff_is_refused(tree):
    result = tree.run("--rank-only", *like(tree, "int main(void);\n"), status=2)
    assert "not a unified diff" in result.stderr
