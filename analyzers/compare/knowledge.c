#include "analyzers/compare/knowledge.h"

#include "analyzers/dataflow/routes.h"
#include "analyzers/ir/words.h"
#include "analyzers/text/stable_hash.h"

#define MAX_GUARDED 48 /* uses that are kept for one clause */
#define MAX_SPREADING_ROUNDS 6

static const struct {
    size_t offset, size;
} PARTS[] = {
    {offsetof(Knowledge, sinks), sizeof(KnownSink)},
    {offsetof(Knowledge, routes), sizeof(KnownRoute)},
    {offsetof(Knowledge, functions), sizeof(KnownFunction)},
    {offsetof(Knowledge, clauses), sizeof(KnownClause)},
    {offsetof(Knowledge, uses), sizeof(ClauseUse)},
    {offsetof(Knowledge, guarded), sizeof(uint32_t)},
    {offsetof(Knowledge, entries), sizeof(FunctionKey)},
    {offsetof(Knowledge, capped), sizeof(FunctionKey)},
    {offsetof(Knowledge, note), sizeof(char)},
};

#define PART(knowledge, index) G_STRUCT_MEMBER(GArray *, knowledge, PARTS[index].offset)

static Knowledge *knowledge_of_nothing(void)
{
    Knowledge *knowledge = g_new(Knowledge, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(PARTS); i++) {
        PART(knowledge, i) = g_array_new(true, false, PARTS[i].size);
    }
    return knowledge;
}

void knowledge_free(Knowledge *knowledge)
{
    for (size_t i = 0; i < G_N_ELEMENTS(PARTS); i++) {
        g_array_unref(PART(knowledge, i));
    }
    g_free(knowledge);
}

GBytes *knowledge_to_bytes(const Knowledge *knowledge)
{
    GVariant *parts[G_N_ELEMENTS(PARTS)];
    for (size_t i = 0; i < G_N_ELEMENTS(PARTS); i++) {
        const GArray *part = PART(knowledge, i);
        parts[i] = g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, part->data,
                                             part->len * PARTS[i].size, 1);
    }
    g_autoptr(GVariant) whole =
        g_variant_ref_sink(g_variant_new_array(NULL, parts, G_N_ELEMENTS(parts)));
    return g_variant_get_data_as_bytes(whole);
}

Knowledge *knowledge_from_bytes(GBytes *bytes)
{
    g_autoptr(GVariant) whole =
        bytes ? g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE("aay"), bytes, false))
              : NULL;
    if (!whole || g_variant_n_children(whole) != G_N_ELEMENTS(PARTS)) {
        return NULL;
    }
    Knowledge *knowledge = knowledge_of_nothing();
    for (size_t i = 0; i < G_N_ELEMENTS(PARTS); i++) {
        g_autoptr(GVariant) part = g_variant_get_child_value(whole, i);
        g_array_append_vals(PART(knowledge, i), g_variant_get_data(part),
                            g_variant_get_size(part) / PARTS[i].size);
    }
    return knowledge;
}

/* ---- Names ---- */

/* The text of each definition that has a value -> its name. */
static GHashTable *definitions_of(const Analysis *analysis, const char *path)
{
    GHashTable *texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FileId file = path ? source_tree_find(analysis->tree, path) : NONE;
    const IrFile *ir = file == NONE ? NULL : analysis->ir->pdata[file];
    g_autoptr(Source) source = ir ? source_tree_load(analysis->tree, file, NULL) : NULL;
    for (uint32_t i = 0; source && i < ir->definitions.count; i++) {
        const Definition *definition = &ir->definitions.at[i];
        Span span = definition->span;
        if (definition->kind >= DEFINITION_CONSTANT && span.end <= source->length) {
            g_autofree char *text = g_strndup(source->text + span.start, span.end - span.start);
            g_hash_table_insert(texts,
                                g_strconcat(ir_text(ir, definition->name), " ",
                                            ir_text(ir, definition->expression), " ", text, NULL),
                                (char *)ir_text(ir, definition->name));
        }
    }
    return texts;
}

static void add_names_lacking(GHashTable *names, GHashTable *definitions, GHashTable *others)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, definitions);
    for (void *text, *name; g_hash_table_iter_next(&iterator, &text, &name);) {
        if (!g_hash_table_contains(others, text)) {
            g_hash_table_add(names, g_strdup(name));
        }
    }
}

void difference_add_names(GHashTable *names, const Analysis *before, const char *old_path,
                          const Analysis *after, const char *path)
{
    g_autoptr(GHashTable) old = definitions_of(before, old_path);
    g_autoptr(GHashTable) current = definitions_of(after, path);
    add_names_lacking(names, old, current);
    add_names_lacking(names, current, old);
}

static bool text_mentions(const char *text, GHashTable *names)
{
    char word[128];
    while (*text) {
        size_t length = 0;
        while (is_word_character(text[length])) {
            length++;
        }
        g_strlcpy(word, text, MIN(length + 1, sizeof word));
        if (length && g_hash_table_contains(names, word)) {
            return true;
        }
        text += MAX(length, 1);
    }
    return false;
}

void difference_spread_names(GHashTable *names, const GPtrArray *all)
{
    for (unsigned round = 0, known = 0;
         round < MAX_SPREADING_ROUNDS && known < g_hash_table_size(names); round++) {
        known = g_hash_table_size(names);
        for (unsigned file = 0; file < all->len; file++) {
            const IrFile *ir = all->pdata[file];
            for (uint32_t i = 0; ir && i < ir->definitions.count; i++) {
                const Definition *definition = &ir->definitions.at[i];
                if (definition->expression &&
                    text_mentions(ir_text(ir, definition->expression), names)) {
                    g_hash_table_add(names, g_strdup(ir_text(ir, definition->name)));
                }
            }
        }
    }
}

static bool function_mentions(const IrFile *ir, const Function *function, GHashTable *names)
{
    for (uint32_t i = 0; g_hash_table_size(names) && i < function->places.count; i++) {
        const Place *place = &ir->places.at[function->places.first + i];
        bool is_named =
            place->kind == PLACE_GLOBAL || place->kind == PLACE_CONSTANT ||
            place->flags & PLACE_PATH ||
            (place->kind == PLACE_FIELD && ir->places.at[place->parent].kind == PLACE_GLOBAL);
        if (is_named && text_mentions(ir_text(ir, place->name), names)) {
            return true;
        }
    }
    return false;
}

/* The ops show a macro expanded, with no sign of its name. Of Span. */
static GArray *uses_of_macros(const IrFile *ir, GHashTable *names)
{
    GArray *spans = g_array_new(false, false, sizeof(Span));
    for (uint32_t i = 0; g_hash_table_size(names) && i < ir->regions.count; i++) {
        const Region *region = &ir->regions.at[i];
        if (region->kind == REGION_MACRO &&
            g_hash_table_contains(names, ir_text(ir, region->name))) {
            g_array_append_val(spans, region->span);
        }
    }
    return spans;
}

static bool holds_any(Span whole, const GArray *spans)
{
    for (unsigned i = 0; i < spans->len; i++) {
        if (g_array_index(spans, Span, i).start - whole.start < whole.end - whole.start) {
            return true;
        }
    }
    return false;
}

/* ---- Functions ---- */

static const char *path_of_file(const Program *program, FileId file)
{
    return source_tree_file(program_tree(program), file)->path;
}

FunctionKey function_key(const Program *program, const Difference *difference, FunctionId function)
{
    FileId file = program_function_file(program, function);
    const char *older = g_hash_table_lookup(difference->paths, path_of_file(program, file));
    const char *name =
        ir_text(program_ir(program, file), program_function(program, function)->qualified);
    return (FunctionKey){(uint32_t)hash_text(older ? older : path_of_file(program, file)),
                         (uint32_t)hash_text(name)};
}

bool function_keys_have(const GArray *keys, FunctionKey key)
{
    for (unsigned i = 0; i < keys->len; i++) {
        if (function_key_number(g_array_index(keys, FunctionKey, i)) == function_key_number(key)) {
            return true;
        }
    }
    return false;
}

bool knowledge_has_function(const Knowledge *knowledge, FunctionKey key)
{
    for (unsigned i = 0; i < knowledge->functions->len; i++) {
        FunctionKey other = g_array_index(knowledge->functions, KnownFunction, i).key;
        if (function_key_number(other) == function_key_number(key)) {
            return true;
        }
    }
    return false;
}

static uint64_t digest_of_clause(uint64_t digest, const GuardClause *clause)
{
    for (unsigned i = 0; i < clause->required; i++) {
        const ClauseLiteral *literal = &clause->literals[i];
        digest = hash_mix(digest, (uint64_t)literal->left.spelled << 32 | literal->right.spelled);
        digest = hash_mix(digest, literal->pattern);
        digest = hash_mix(hash_mix(digest, literal->offset), literal->relation << 8 | clause->kind);
    }
    return digest;
}

static void add_clause(Knowledge *knowledge, ClauseReader *reader, KnownFunction *function,
                       const GuardClause *clause)
{
    KnownClause known = {*clause, {knowledge->guarded->len, 0}, digest_of_clause(0, clause)};
    for (uint32_t i = function->uses.first;
         !clause->is_helpers && i < knowledge->uses->len && known.guarded.count < MAX_GUARDED;
         i++) {
        const ClauseUse *use = &g_array_index(knowledge->uses, ClauseUse, i);
        if ((use->is_return || variables_overlap(use->variables, clause->subject.variables)) &&
            use->op != clause->op && clause_guards(reader, function->id, clause, use->op)) {
            g_array_append_val(knowledge->guarded, i);
            known.guarded.count++;
            known.digest = hash_mix(known.digest, use->form.spelled);
            function->digest = hash_mix(function->digest, i - function->uses.first);
        }
    }
    function->digest = digest_of_clause(function->digest, clause);
    function->clauses.count++;
    g_array_append_val(knowledge->clauses, known);
}

static void add_function(Knowledge *knowledge, ClauseReader *reader, KnownFunction function)
{
    const FunctionClauses *found = clauses_of(reader, function.id);
    function.uses = (Range){knowledge->uses->len, found->uses->len};
    g_array_append_vals(knowledge->uses, found->uses->data, found->uses->len);
    function.clauses.first = knowledge->clauses->len;
    g_autoptr(GArray) clauses = clauses_of_helpers(reader, function.id, true);
    g_array_prepend_vals(clauses, found->clauses->data, found->clauses->len);
    for (unsigned i = 0; i < clauses->len; i++) {
        add_clause(knowledge, reader, &function, &g_array_index(clauses, GuardClause, i));
    }
    g_array_append_val(knowledge->functions, function);
}

static void add_file(Knowledge *knowledge, const Analysis *analysis, ClauseReader *reader,
                     const Difference *difference, FileId file)
{
    const Program *program = analysis->program;
    bool is_edited = g_hash_table_contains(difference->paths, path_of_file(program, file));
    g_autoptr(GArray) macros = uses_of_macros(program_ir(program, file), difference->names);
    Range functions = program_file_functions(program, file);
    for (FunctionId id = functions.first; id < functions.first + functions.count; id++) {
        const Reachability *reachability = flows_reachability(analysis->flows, id);
        const Function *function = program_function(program, id);
        bool is_entry = reachability->entry && !reachability->weak;
        bool is_capped = flows_is_capped(analysis->flows, id);
        bool may_differ =
            !(function->flags & (FUNCTION_TEST | FUNCTION_NO_BODY)) &&
            (is_edited || holds_any(function->span, macros) ||
             function_mentions(program_ir(program, file), function, difference->names));
        if (!is_entry && !is_capped && !may_differ) {
            continue;
        }
        FunctionKey key = function_key(program, difference, id);
        g_array_append_vals(knowledge->entries, &key, is_entry);
        g_array_append_vals(knowledge->capped, &key, is_capped);
        if (may_differ) {
            add_function(knowledge, reader, (KnownFunction){key, id});
        }
    }
}

/* ---- Sinks ---- */

static Range add_routes(Knowledge *knowledge, const Analysis *analysis,
                        const Difference *difference, const Flow *flow)
{
    g_autoptr(GArray) routes = flows_routes(analysis->flows, flow, false);
    Range range = {routes ? knowledge->routes->len : NONE, routes ? routes->len : 0};
    for (unsigned i = 0; i < range.count; i++) {
        const InputRoute *route = &g_array_index(routes, InputRoute, i);
        KnownRoute known = {function_key(analysis->program, difference, route->start.function),
                            (uint32_t)hash_text(route->origin), route->start};
        g_array_append_val(knowledge->routes, known);
    }
    return range;
}

static void add_sink(Knowledge *knowledge, const Analysis *analysis, ClauseReader *reader,
                     const Difference *difference, const Flow *flow)
{
    const FlowStep *end = flow_sink(flow);
    const IrFile *ir = program_ir(analysis->program, end->file);
    const Op *op = &ir->ops.at[flow->sink_op];
    uint64_t kind =
        hash_mix(hash_text(flow->bug_class->name), hash_text(flow->check ? flow->check : ""));
    KnownSink sink = {
        function_key(analysis->program, difference, end->function),
        (uint32_t)hash_mix(hash_mix(kind, op->kind), hash_text(ir_text(ir, op->name))),
        op->span.start,
        .origin = (uint32_t)hash_text(flow->origin),
        .answer = flow->answer,
        .is_lead = flow->lead || flow->repeat,
        .is_weak = flow->weak,
    };
    if (g_hash_table_contains(difference->paths, path_of_file(analysis->program, end->file))) {
        sink.offset = NONE;
        sink.form = clauses_form_of_op(reader, end->function, flow->sink_op).form;
    }
    if (sink.is_lead) {
        sink.routes = add_routes(knowledge, analysis, difference, flow);
    }
    g_array_append_val(knowledge->sinks, sink);
}

Knowledge *knowledge_new(const Analysis *analysis, ClauseReader *reader,
                         const Difference *difference)
{
    Knowledge *knowledge = knowledge_of_nothing();
    for (FileId file = 0; file < source_tree_count(analysis->tree); file++) {
        if (program_ir(analysis->program, file)) {
            add_file(knowledge, analysis, reader, difference, file);
        }
    }
    for (uint32_t i = 0; i < flows_count(analysis->flows); i++) {
        add_sink(knowledge, analysis, reader, difference, flows_get(analysis->flows, i));
    }
    return knowledge;
}
