/* Keeps the edges sorted both ways, and adds those that only the whole graph can tell. */
#include "analyzers/resolve/index.h"

/* More functions of one name than this are a convention, such as each plug-in's `init`. */
#define MAX_TWINS 3

static int compare_calls(const void *a, const void *b)
{
    const Call *left = a;
    const Call *right = b;
    const uint32_t keys[][2] = {{left->caller, right->caller},
                                {left->op, right->op},
                                {left->callee, right->callee},
                                {left->kind, right->kind}};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (keys[i][0] != keys[i][1]) {
            return keys[i][0] < keys[i][1] ? -1 : 1;
        }
    }
    return 0;
}

static void sort_and_deduplicate(GArray *calls)
{
    g_array_sort(calls, compare_calls);
    Call *all = (Call *)calls->data;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < calls->len; i++) {
        if (kept == 0 || compare_calls(&all[kept - 1], &all[i]) != 0) {
            all[kept++] = all[i];
        }
    }
    g_array_set_size(calls, kept);
}

void edges_index(Program *program)
{
    if (program->calls_start &&
        program->calls_start[program->routine_count] == program->calls->len) {
        return;
    }
    sort_and_deduplicate(program->calls);
    const Call *calls = (const Call *)program->calls->data;
    uint32_t count = program->calls->len;
    g_free(program->calls_start);
    g_free(program->callers_start);
    g_free(program->callers);
    uint32_t *from = program->calls_start = g_new0(uint32_t, program->routine_count + 1);
    uint32_t *to = program->callers_start = g_new0(uint32_t, program->routine_count + 1);
    program->callers = g_new(Call, count + 1);

    for (uint32_t i = 0; i < count; i++) {
        from[calls[i].caller + 1]++;
        to[calls[i].callee]++;
    }
    for (uint32_t i = 0; i < program->routine_count; i++) {
        from[i + 1] += from[i];
        to[i + 1] += to[i];
    }
    /* `to` holds the ends. Filling each group from its end leaves it holding the starts. */
    for (uint32_t i = count; i-- > 0;) {
        program->callers[--to[calls[i].callee]] = calls[i];
    }
}

/* Whether, under some `#if`, `file` includes a header from the folder of `neighbour`. */
static bool may_be_built_with(const Program *program, FileId file, FileId neighbour)
{
    const Facts *facts = program->units[file].facts;
    g_autofree char *folder = g_path_get_dirname(program->units[neighbour].path);
    for (uint32_t i = 0; i < facts->imports.count; i++) {
        const Import *import = &facts->imports.at[i];
        if (!facts_region_at(facts, REGION_CONDITION, import->offset)) {
            continue;
        }
        g_autofree char *header = g_strconcat(folder, "/", facts_text(facts, import->path), NULL);
        if (source_tree_find(program->tree, header) != NONE) {
            return true;
        }
    }
    return false;
}

static void borrow_callers(Program *program, FunctionId function, const Symbol *twin)
{
    bool uncalled = program_calls_to(program, function).count == 0;
    Calls callers = program_calls_to(program, twin->function);
    for (uint32_t i = 0; i < callers.count; i++) {
        Call call = callers.at[i];
        FileId file = program->routines[call.caller].file;
        FileId home = program->routines[function].file;
        if (call.kind == CALL_EXACT && file != twin->site.file &&
            (uncalled || may_be_built_with(program, file, home))) {
            call.callee = function;
            call.kind = CALL_GUESS;
            g_array_append_val(program->calls, call);
        }
    }
}

/* A library and a server that share source each define their own `handle_packet`. The shared code
 * is nearer to one of them, and is linked with both. */
void edges_share_among_twins(Program *program)
{
    for (FunctionId id = 0; id < program->routine_count; id++) {
        const Routine *routine = &program->routines[id];
        if (!routine->symbol || routine->owner || (routine->symbol->flags & SYMBOL_PRIVATE) ||
            program->units[routine->file].facts->language != LANGUAGE_C) {
            continue;
        }
        const GPtrArray *twins =
            table_get(program->namespaces[LANGUAGE_CPP].free, routine->symbol->name);
        for (uint32_t i = 0; twins->len <= MAX_TWINS && i < twins->len; i++) {
            const Symbol *twin = twins->pdata[i];
            if (twin != routine->symbol && twin->function != NONE &&
                !(twin->flags & SYMBOL_PRIVATE)) {
                borrow_callers(program, id, twin);
            }
        }
    }
}
