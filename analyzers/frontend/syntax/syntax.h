/* A syntax tree that is cheap to walk.
 *
 * tree-sitter's tree is copied in one pass and freed. The copy has no comments and none of the
 * tokens ( ) [ ] { } , ; and is never deeper than SYNTAX_MAX_DEPTH, so walks may recurse freely.
 * Every function here accepts a NULL node, which is what a syntax error leaves behind.
 */
#pragma once

#include "analyzers/frontend/syntax/runs.h"

#define SYNTAX_MAX_DEPTH 1000 /* what lies deeper becomes a REGION_ERROR */
#define SYNTAX_MAX_MEMORY_MIB 768

/* The processor time that a file may take, which is far more than real code needs. */
#define SYNTAX_BASE_SECONDS 2
#define SYNTAX_SECONDS_PER_MIB 4
#define SYNTAX_MAX_SECONDS 20

/* What all nodes of one symbol share. */
typedef struct {
    const char *name; /* "if_statement"; for a token, its text */
    bool named;       /* not a bare token */
    bool comment, string, punctuation;
    const struct NodeRule *node_rule; /* see lowering.h; may be NULL */
} Kind;

typedef struct Node {
    const Kind *kind;
    const char *field; /* its role in its parent, or NULL */
    const struct Node *parent, *child, *next;
    Span span;
} Node;

/* A tree-sitter language, and a Kind for each of its symbols. The last is for ERROR nodes. */
typedef struct {
    const TSLanguage *language;
    Kind *kinds;
    uint32_t kind_count;
    RunRules runs;
} Grammar;

typedef struct Syntax Syntax;

/* NULL when a limit is passed, which the error names. `text` ends in a NUL, and must outlive the
 * result. */
Syntax *syntax_parse(const Grammar *grammar, const char *text, size_t length, GError **error);

/* The same, and faster for a text that has no errors. */
Syntax *syntax_parse_first(const Grammar *grammar, const char *text, size_t length, GError **error);
void syntax_free(Syntax *syntax);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Syntax, syntax_free)

/* Fails if a limit has been passed since, by syntax_reparse(). */
bool syntax_check_limits(const Syntax *syntax, GError **error);

/* Sets the error for a file that is past SYNTAX_MAX_MEMORY_MIB, and returns false. */
bool syntax_fail_for_memory(GError **error);

const Node *syntax_root(const Syntax *syntax);

/* The Regions of comments, strings and errors, in no order. */
const GArray *syntax_regions(const Syntax *syntax);

/* How many bytes did not parse. A missing token counts as one, and a brace or the head of a
 * definition as many, since what follows it may have landed in the wrong place. */
size_t syntax_damage(const Syntax *syntax);

/* The first error that ends at `from` or later, and is worse than `slight` by that measure. It
 * starts at NONE if there is none. */
Span syntax_first_damage(const Syntax *syntax, uint32_t from, size_t slight);

/* Parses again, to find the first token from `from` on that the parser cannot take; or NONE. The
 * tree does not tell, since recovery may undo all of a function. */
uint32_t syntax_find_stumble(Syntax *syntax, uint32_t from);

/* Adds a REGION_ERROR. */
void syntax_mark_lost(Syntax *syntax, Span span);

/* Parses `span` of the file again, between `before` and `after`: this is how a macro's arguments
 * become expressions. The result hangs under `host`, lasts as long as `syntax`, and has the file's
 * offsets. NULL if it has errors, or passes a limit. */
const Node *syntax_reparse(Syntax *syntax, const Node *host, const char *before, Span span,
                           const char *after);

#define FOR_EACH_CHILD(each, node) \
    for (const Node *each = node_first(node); each; each = each->next)
#define FOR_EACH_NAMED_CHILD(each, node) \
    for (const Node *each = node_child(node, 0); each; each = node_next_named(each))

static inline const Node *node_first(const Node *node)
{
    return node ? node->child : NULL;
}

static inline bool node_is(const Node *node, const char *kind)
{
    return node && node->kind->name[0] == kind[0] && strcmp(node->kind->name, kind) == 0;
}

static inline bool node_has_role(const Node *node, const char *field)
{
    return node && node->field && node->field[0] == field[0] && strcmp(node->field, field) == 0;
}

/* The first child in the role `field`. */
const Node *node_field(const Node *node, const char *field);

/* The named child at `position`, from 0; -1 is the last. */
const Node *node_child(const Node *node, int position);

/* The first child of `kind`, named or not. */
const Node *node_find(const Node *node, const char *kind);

const Node *node_next_named(const Node *node);
