#define _POSIX_C_SOURCE 200809L
#include "analyzers/frontend/syntax/syntax.h"

#include <stdlib.h>
#include <time.h>

#include "analyzers/frontend/syntax/arena.h"
#include "base/error.h"
#include "base/file.h"

#define NODES_PER_CHUNK 2048
#define READ_SIZE 65536
#define STRUCTURAL_DAMAGE 2000
#define LOG_LEAD 4096 /* bytes */

typedef struct {
    Span span;
    size_t weight;
} Damage;

struct Syntax {
    const Grammar *grammar;
    const char *text;
    const Node *root;
    GPtrArray *chunks; /* of Nodes */
    size_t node_count;
    GArray *regions;
    size_t length;
    GArray *damages;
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
    const Node *root;
    Node *open;        /* whose children are being copied */
    const Node **link; /* where the next of them goes */
    unsigned depth;
    bool has_runs; /* `text` is in the encoding of runs.h */
} ParserRun;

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

/* Recovering from errors is slow, and the result of these would not be used. */
static bool needs_no_error(const ParserRun *run)
{
    return run->host || run->has_runs;
}

static bool on_progress(TSParseState *state)
{
    ParserRun *run = state->payload;
    return (needs_no_error(run) && state->has_error) || past_limits(run->syntax);
}

/* A scanner can read the rest of the file again and again between two reports of progress, so
 * the limits are checked here as well. */
static const char *on_read(void *payload, uint32_t offset, TSPoint point, uint32_t *out_length)
{
    (void)point;
    ParserRun *run = payload;
    bool done = offset >= run->length || past_limits(run->syntax);
    *out_length = done ? 0 : (uint32_t)MIN(run->length - offset, READ_SIZE);
    return done ? "" : run->text + offset;
}

static uint32_t file_offset(const ParserRun *run, uint32_t offset)
{
    return MIN(run->span.start + MAX(offset, run->lead) - run->lead, run->span.end);
}

static Span file_span(const ParserRun *run, TSNode node)
{
    return (Span){file_offset(run, ts_node_start_byte(node)),
                  file_offset(run, ts_node_end_byte(node))};
}

static void add_region(ParserRun *run, RegionKind kind, Span span)
{
    if (run->host) {
        return;
    }
    Region region = {.kind = kind, .span = span};
    g_array_append_val(run->syntax->regions, region);
}

static void add_damage(ParserRun *run, Span span, size_t weight)
{
    g_array_append_vals(run->syntax->damages, &(Damage){span, MAX(weight, 1)}, run->host == NULL);
}

static void add_error(ParserRun *run, Span span)
{
    add_region(run, REGION_ERROR, span);
    add_damage(run, span, span.end - span.start);
}

static bool is_error(const Grammar *grammar, const Node *node)
{
    return node && node->kind == &grammar->kinds[grammar->kind_count - 1];
}

static bool is_structural(const Kind *kind)
{
    static const char *const TOKENS[] = {"{", "}", "def", "class", "function", "fn", "func", NULL};
    return !kind->named && g_strv_contains(TOKENS, kind->name);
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

/* One stray brace can make an ERROR node of a whole file. The parts of it that are whole constructs
 * are lowered as usual, so only what lies between them is marked. */
static void note_if_error(ParserRun *run, const Node *node)
{
    const Grammar *grammar = run->syntax->grammar;
    if (!is_error(grammar, node) || run->host) {
        return;
    }
    add_damage(run, node->span, node->span.end - node->span.start);
    guint before = run->syntax->regions->len;
    Span stray = {NONE, 0};
    FOR_EACH_CHILD (child, node) {
        bool is_whole = child->kind->node_rule && child->child;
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

/* Copies the cursor's node alone, unless we leave it out, and notes its region. Returns whether
 * its children are wanted, in which case leave_node() must follow them. */
static bool enter_node(ParserRun *run, const TSTreeCursor *cursor)
{
    const Syntax *syntax = run->syntax;
    const Grammar *grammar = syntax->grammar;
    TSNode original = ts_tree_cursor_current_node(cursor);
    TSSymbol symbol = ts_node_symbol(original);
    const Kind *kind = &grammar->kinds[MIN(symbol, grammar->kind_count - 1)];
    bool is_missing = ts_node_is_missing(original);
    if ((is_missing || is_error(grammar, run->open)) && is_structural(kind)) {
        add_damage(run, file_span(run, original), STRUCTURAL_DAMAGE);
    }
    /* A missing semicolon loses nothing, and follows every macro that stands for a statement. */
    if (is_missing && strcmp(kind->name, ";") != 0) {
        add_error(run, file_span(run, original));
        return false;
    }
    if (kind->comment || kind->string) {
        add_region(run, kind->comment ? REGION_COMMENT : REGION_STRING, file_span(run, original));
    }
    if (kind->punctuation || kind->comment || syntax->out_of_memory || syntax->out_of_time) {
        return false;
    }
    Node *node = node_new(run->syntax);
    *node = (Node){.kind = kind,
                   .field = ts_tree_cursor_current_field_name(cursor),
                   .parent = run->open,
                   .span = file_span(run, original)};
    *run->link = node;
    if (run->depth >= SYNTAX_MAX_DEPTH && ts_node_child_count(original) > 0) {
        add_error(run, node->span);
        run->link = &node->next;
        return false;
    }
    run->open = node;
    run->link = &node->child;
    run->depth++;
    return true;
}

static void leave_node(ParserRun *run)
{
    Node *node = run->open;
    note_if_error(run, node);
    run->open = (Node *)node->parent;
    run->link = &node->next;
    run->depth--;
}

/* Moves past the cursor's node, leaving each ancestor that ends with it. False after the root. */
static bool move_to_next(ParserRun *run, TSTreeCursor *cursor)
{
    while (!ts_tree_cursor_goto_next_sibling(cursor)) {
        if (!ts_tree_cursor_goto_parent(cursor)) {
            return false;
        }
        leave_node(run);
    }
    return true;
}

static const Node *copy_tree(ParserRun *run, const TSTree *tree)
{
    for (const Node *above = run->host; above; above = above->parent) {
        run->depth++;
    }
    run->open = (Node *)run->host;
    run->link = &run->root;
    TSTreeCursor cursor = ts_tree_cursor_new(ts_tree_root_node(tree));
    do {
        while (enter_node(run, &cursor)) {
            if (!ts_tree_cursor_goto_first_child(&cursor)) {
                leave_node(run);
                break;
            }
        }
    } while (move_to_next(run, &cursor));
    ts_tree_cursor_delete(&cursor);
    return run->root;
}

static const Node *parse(ParserRun *run)
{
    arena_begin();
    TSParser *parser = ts_parser_new();
    ts_parser_set_language(parser, run->syntax->grammar->language);
    TSInput input = {run, on_read, run->has_runs ? TSInputEncodingCustom : TSInputEncodingUTF8,
                     runs_decode};
    TSParseOptions options = {.payload = run, .progress_callback = on_progress};
    TSTree *tree = ts_parser_parse_with_options(parser, NULL, input, options);
    bool usable = tree && !(needs_no_error(run) && ts_node_has_error(ts_tree_root_node(tree)));
    const Node *root = usable && !past_limits(run->syntax) ? copy_tree(run, tree) : NULL;
    /* Scanners keep their state outside the arena. The tree goes with it. */
    ts_parser_delete(parser);
    arena_end();
    return root;
}

static Syntax *syntax_new(const Grammar *grammar, const char *text, size_t length)
{
    Syntax *syntax = g_new0(Syntax, 1);
    syntax->grammar = grammar;
    syntax->text = text;
    syntax->length = length;
    syntax->damages = g_array_new(false, false, sizeof(Damage));
    syntax->chunks = g_ptr_array_new_with_free_func(g_free);
    syntax->regions = g_array_new(false, false, sizeof(Region));
    syntax->seconds =
        (int)MIN(SYNTAX_BASE_SECONDS + SYNTAX_SECONDS_PER_MIB * length / MIB, SYNTAX_MAX_SECONDS);
    syntax->deadline = processor_seconds() + syntax->seconds;
    return syntax;
}

Syntax *syntax_parse(const Grammar *grammar, const char *text, size_t length, GError **error)
{
    g_autoptr(Syntax) syntax = syntax_new(grammar, text, length);
    syntax->root = parse(&(ParserRun){syntax, text, length, .span = {0, (uint32_t)length}});
    return syntax_check_limits(syntax, error) ? g_steal_pointer(&syntax) : NULL;
}

Syntax *syntax_parse_first(const Grammar *grammar, const char *text, size_t length, GError **error)
{
    g_autoptr(Syntax) syntax = syntax_new(grammar, text, length);
    g_auto(Runs) runs = runs_find(&grammar->runs, text, length);
    syntax->root = parse(
        &(ParserRun){syntax, runs.text, length, .span = {0, (uint32_t)length}, .has_runs = true});
    if (!syntax_check_limits(syntax, error)) {
        return NULL;
    }
    if (syntax->root && runs_were_right(&runs, syntax->regions)) {
        return g_steal_pointer(&syntax);
    }
    g_clear_pointer(&syntax, syntax_free);
    return syntax_parse(grammar, text, length, error);
}

bool syntax_fail_for_memory(GError **error)
{
    return fail(error, "parsing needs more than the limit of %d MiB; split or exclude the file",
                SYNTAX_MAX_MEMORY_MIB);
}

bool syntax_check_limits(const Syntax *syntax, GError **error)
{
    if (syntax->out_of_memory) {
        return syntax_fail_for_memory(error);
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
    return parse(&(ParserRun){syntax, text->str, text->len, host, span, (uint32_t)strlen(before)});
}

void syntax_free(Syntax *syntax)
{
    if (!syntax) {
        return;
    }
    g_ptr_array_unref(syntax->chunks);
    g_array_unref(syntax->regions);
    g_array_unref(syntax->damages);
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

size_t syntax_damage(const Syntax *syntax)
{
    size_t sum = 0;
    for (guint i = 0; i < syntax->damages->len; i++) {
        sum += g_array_index(syntax->damages, Damage, i).weight;
    }
    return sum;
}

Span syntax_first_damage(const Syntax *syntax, uint32_t from, size_t slight)
{
    Span first = {NONE, NONE};
    for (guint i = 0; i < syntax->damages->len; i++) {
        Damage damage = g_array_index(syntax->damages, Damage, i);
        if (damage.span.end >= from && damage.weight > slight && damage.span.start < first.start) {
            first = damage.span;
        }
    }
    return first;
}

void syntax_mark_lost(Syntax *syntax, Span span)
{
    g_array_append_vals(syntax->regions, &(Region){REGION_ERROR, 0, span}, 1);
}

/* ---- Where the parser stumbles ---- */

typedef struct {
    ParserRun run; /* first, since it is the payload of on_read() too */
    TSParser *parser;
    uint32_t from;
    TSPoint point; /* of the version that was last worked on */
    TSPoint line;  /* a row, and as its column the offset at which it starts */
    uint32_t found;
} StumbleSearch;

static uint32_t offset_of_point(StumbleSearch *search)
{
    const char *text = search->run.text;
    search->line = search->line.row > search->point.row ? (TSPoint){0} : search->line;
    for (; search->line.row < search->point.row; search->line.row++) {
        search->line.column += (uint32_t)strcspn(text + search->line.column, "\n");
        search->line.column += text[search->line.column] != '\0';
    }
    uint32_t offset = MIN(search->line.column + search->point.column, search->run.length);
    return offset + (uint32_t)strspn(text + offset, " \t\n");
}

/* The parser resumes a version only when none can go on. */
static void on_log(void *payload, TSLogType type, const char *message)
{
    StumbleSearch *search = payload;
    const char *row = type == TSLogTypeParse ? strstr(message, ", row:") : NULL;
    const char *column = row ? strstr(row, ", col:") : NULL;
    if (column && g_str_has_prefix(message, "process version")) {
        search->point = (TSPoint){strtoul(row + strlen(", row:"), NULL, 10),
                                  strtoul(column + strlen(", col:"), NULL, 10)};
    } else if (search->found == NONE && g_str_has_prefix(message, "resume version")) {
        uint32_t offset = offset_of_point(search);
        search->found = offset >= search->from ? offset : NONE;
    }
}

/* The log is slow, so it starts shortly before the damage. */
static bool on_search_progress(TSParseState *state)
{
    StumbleSearch *search = state->payload;
    if (state->current_byte_offset + LOG_LEAD >= search->from) {
        ts_parser_set_logger(search->parser, (TSLogger){search, on_log});
    }
    return search->found != NONE || past_limits(search->run.syntax);
}

uint32_t syntax_find_stumble(Syntax *syntax, uint32_t from)
{
    Syntax limits = {.deadline = syntax->deadline};
    arena_begin();
    StumbleSearch search = {
        {&limits, syntax->text, syntax->length}, ts_parser_new(), from, .found = NONE};
    ts_parser_set_language(search.parser, syntax->grammar->language);
    on_search_progress(&(TSParseState){&search});
    ts_parser_parse_with_options(search.parser, NULL,
                                 (TSInput){&search, on_read, TSInputEncodingUTF8},
                                 (TSParseOptions){&search, on_search_progress});
    ts_parser_delete(search.parser);
    arena_end();
    return search.found;
}

/* ---- Nodes ---- */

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
