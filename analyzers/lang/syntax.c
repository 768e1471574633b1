#define _POSIX_C_SOURCE 200809L
#include "analyzers/lang/syntax.h"

#include <time.h>

#include "analyzers/lang/arena.h"
#include "base/error.h"
#include "base/file.h"

#define NODES_PER_CHUNK 2048
#define READ_SIZE 65536

struct Syntax {
    const Grammar *grammar;
    const char *text;
    const Node *root;
    GPtrArray *chunks; /* of Nodes */
    size_t node_count;
    GArray *regions;
    size_t error_bytes;
    int seconds;         /* that it may take */
    double deadline;     /* on processor_seconds() */
    gint64 next_reading; /* of that clock, which costs a system call */
    bool out_of_time, out_of_memory;
};

/* One run of the parser: on the file, or on a piece of it that was wrapped to parse alone. */
typedef struct {
    Syntax *syntax;
    const char *text;
    size_t length;
    const Node *host; /* NULL for the file */
    Span span;        /* of the file, that the text holds */
    uint32_t lead;    /* bytes of text ahead of that */
} Run;

/* Processor time makes the limit the same on a busy machine as on an idle one. */
static double processor_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static bool past_limits(Syntax *syntax)
{
    gint64 now = g_get_monotonic_time();
    if (now >= syntax->next_reading) {
        syntax->next_reading = now + 50 * G_TIME_SPAN_MILLISECOND;
        syntax->out_of_time |= processor_seconds() > syntax->deadline;
    }
    syntax->out_of_memory |=
        arena_size() + syntax->node_count * sizeof(Node) > SYNTAX_MAX_MEMORY_MIB * MIB;
    return syntax->out_of_time || syntax->out_of_memory;
}

static bool on_progress(TSParseState *state)
{
    Run *run = state->payload;
    /* Recovering from errors is slow, and a piece that has one is of no use. */
    return (run->host && state->has_error) || past_limits(run->syntax);
}

/* A scanner can read the rest of the file again and again between two reports of progress, so
 * the limits are checked here as well. */
static const char *on_read(void *payload, uint32_t offset, TSPoint point, uint32_t *out_length)
{
    (void)point;
    Run *run = payload;
    bool done = offset >= run->length || past_limits(run->syntax);
    *out_length = done ? 0 : (uint32_t)MIN(run->length - offset, READ_SIZE);
    return done ? "" : run->text + offset;
}

static uint32_t file_offset(const Run *run, uint32_t offset)
{
    return MIN(run->span.start + MAX(offset, run->lead) - run->lead, run->span.end);
}

static void add_region(Run *run, RegionKind kind, Span span)
{
    if (run->host) {
        return;
    }
    Region region = {.kind = kind, .span = span};
    g_array_append_val(run->syntax->regions, region);
}

static void add_error(Run *run, Span span)
{
    add_region(run, REGION_ERROR, span);
    run->syntax->error_bytes += run->host ? 0 : MAX(span.end - span.start, 1);
}

static Node *node_new(Syntax *syntax)
{
    size_t slot = syntax->node_count++ % NODES_PER_CHUNK;
    if (slot == 0) {
        g_ptr_array_add(syntax->chunks, g_new(Node, NODES_PER_CHUNK));
        past_limits(syntax);
    }
    return (Node *)syntax->chunks->pdata[syntax->chunks->len - 1] + slot;
}

/* Copies the cursor's node alone, and notes its region. NULL for a node that we leave out. */
static Node *copy_node(Run *run, const TSTreeCursor *cursor, const Node *parent,
                       bool may_be_missing)
{
    const Grammar *grammar = run->syntax->grammar;
    TSNode source = ts_tree_cursor_current_node(cursor);
    TSSymbol symbol = ts_node_symbol(source);
    const Kind *kind = &grammar->kinds[MIN(symbol, grammar->kind_count - 1)];
    /* A missing semicolon loses nothing, and follows every macro that stands for a statement. */
    bool missing = may_be_missing && ts_node_is_missing(source) && strcmp(kind->name, ";") != 0;
    if (kind->punctuation && !missing) {
        return NULL;
    }

    Span span = {file_offset(run, ts_node_start_byte(source)),
                 file_offset(run, ts_node_end_byte(source))};
    if (missing) {
        add_error(run, span);
    } else if (kind->comment || kind->string) {
        add_region(run, kind->comment ? REGION_COMMENT : REGION_STRING, span);
    }
    if (missing || kind->comment) {
        return NULL;
    }
    Node *node = node_new(run->syntax);
    *node = (Node){kind, ts_tree_cursor_current_field_name(cursor), parent, .span = span};
    return node;
}

/* One stray brace can make an ERROR node of a whole file. The parts of it that are whole constructs
 * are lowered as usual, so only what lies between them is marked. */
static void note_if_error(Run *run, const Node *node)
{
    const Grammar *grammar = run->syntax->grammar;
    if (node->kind != &grammar->kinds[grammar->kind_count - 1] || run->host) {
        return;
    }
    run->syntax->error_bytes += MAX(node->span.end - node->span.start, 1);
    guint before = run->syntax->regions->len;
    Span stray = {NONE, 0};
    FOR_EACH_CHILD (child, node) {
        bool is_whole = child->kind->form && child->child;
        if (!is_whole) {
            stray = (Span){MIN(stray.start, child->span.start), child->span.end};
        }
        if ((is_whole || !child->next) && stray.start != NONE) {
            add_region(run, REGION_ERROR, stray);
            stray.start = NONE;
        }
    }
    if (run->syntax->regions->len == before) {
        add_region(run, REGION_ERROR,
                   (Span){node->span.start, MIN(node->span.start + 1, node->span.end)});
    }
}

static void copy_children(Run *run, TSTreeCursor *cursor, Node *parent, unsigned depth,
                          bool may_have_error)
{
    bool has_error = may_have_error && ts_node_has_error(ts_tree_cursor_current_node(cursor));
    if (!ts_tree_cursor_goto_first_child(cursor)) {
        return;
    }
    if (depth >= SYNTAX_MAX_DEPTH) {
        add_error(run, parent->span);
    } else {
        const Node **link = &parent->child;
        do {
            Node *node = copy_node(run, cursor, parent, has_error);
            if (node) {
                *link = node;
                link = &node->next;
                copy_children(run, cursor, node, depth + 1, has_error);
                note_if_error(run, node);
            }
        } while (!run->syntax->out_of_memory && !run->syntax->out_of_time &&
                 ts_tree_cursor_goto_next_sibling(cursor));
    }
    ts_tree_cursor_goto_parent(cursor);
}

static const Node *copy_tree(Run *run, const TSTree *tree)
{
    unsigned depth = 0;
    for (const Node *above = run->host; above; above = above->parent) {
        depth++;
    }
    TSTreeCursor cursor = ts_tree_cursor_new(ts_tree_root_node(tree));
    Node *root = copy_node(run, &cursor, run->host, false);
    if (root) {
        copy_children(run, &cursor, root, depth, true);
        note_if_error(run, root);
    }
    return root;
}

static const Node *parse(Run *run)
{
    arena_begin();
    TSParser *parser = ts_parser_new();
    ts_parser_set_language(parser, run->syntax->grammar->language);
    TSInput input = {.payload = run, .read = on_read, .encoding = TSInputEncodingUTF8};
    TSParseOptions options = {.payload = run, .progress_callback = on_progress};
    TSTree *tree = ts_parser_parse_with_options(parser, NULL, input, options);
    bool usable = tree && !(run->host && ts_node_has_error(ts_tree_root_node(tree)));
    const Node *root = usable && !past_limits(run->syntax) ? copy_tree(run, tree) : NULL;
    /* Scanners keep their state outside the arena. The tree goes with it. */
    ts_parser_delete(parser);
    arena_end();
    return root;
}

Syntax *syntax_parse(const Grammar *grammar, const char *text, size_t length, GError **error)
{
    g_autoptr(Syntax) syntax = g_new0(Syntax, 1);
    syntax->grammar = grammar;
    syntax->text = text;
    syntax->chunks = g_ptr_array_new_with_free_func(g_free);
    syntax->regions = g_array_new(false, false, sizeof(Region));
    syntax->seconds =
        (int)MIN(SYNTAX_BASE_SECONDS + SYNTAX_SECONDS_PER_MIB * length / MIB, SYNTAX_MAX_SECONDS);
    syntax->deadline = processor_seconds() + syntax->seconds;
    syntax->root = parse(&(Run){syntax, text, length, .span = {0, (uint32_t)length}});
    return syntax_check_limits(syntax, error) ? g_steal_pointer(&syntax) : NULL;
}

bool syntax_check_limits(const Syntax *syntax, GError **error)
{
    if (syntax->out_of_memory) {
        return fail(error, "parsing needs more than the limit of %d MiB; split or exclude the file",
                    SYNTAX_MAX_MEMORY_MIB);
    }
    if (syntax->out_of_time) {
        return fail(error,
                    "parsing takes more than the limit of %d seconds; split or exclude the file",
                    syntax->seconds);
    }
    return true;
}

const Node *syntax_reparse(Syntax *syntax, const Node *host, const char *before, Span span,
                           const char *after)
{
    g_autoptr(GString) text = g_string_new(before);
    g_string_append_len(text, syntax->text + span.start, span.end - span.start);
    g_string_append(text, after);
    return parse(&(Run){syntax, text->str, text->len, host, span, (uint32_t)strlen(before)});
}

void syntax_free(Syntax *syntax)
{
    if (!syntax) {
        return;
    }
    g_ptr_array_unref(syntax->chunks);
    g_array_unref(syntax->regions);
    g_free(syntax);
}

const Node *syntax_root(const Syntax *syntax)
{
    return syntax->root;
}

const GArray *syntax_regions(const Syntax *syntax)
{
    return syntax->regions;
}

size_t syntax_error_bytes(const Syntax *syntax)
{
    return syntax->error_bytes;
}

const Node *node_field(const Node *node, const char *field)
{
    FOR_EACH_CHILD (child, node) {
        if (node_has_role(child, field)) {
            return child;
        }
    }
    return NULL;
}

const Node *node_child(const Node *node, int position)
{
    const Node *last = NULL;
    int seen = 0;
    FOR_EACH_CHILD (child, node) {
        if (child->kind->named) {
            if (seen++ == position) {
                return child;
            }
            last = child;
        }
    }
    return position < 0 ? last : NULL;
}

const Node *node_find(const Node *node, const char *kind)
{
    FOR_EACH_CHILD (child, node) {
        if (node_is(child, kind)) {
            return child;
        }
    }
    return NULL;
}

const Node *node_next_named(const Node *node)
{
    const Node *next = node ? node->next : NULL;
    while (next && !next->kind->named) {
        next = next->next;
    }
    return next;
}
