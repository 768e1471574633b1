#include "analyzers/clang/short_list.h"

#include "analyzers/clang/flags.h"
#include "analyzers/source/pattern.h"

typedef struct {
    FileId file;
    uint32_t promise;
    uint32_t unparsed; /* bytes */
} Candidate;

/* Flows are not known yet. Work on buffers and integers is where types and macros matter. */
static uint32_t promise_of(const Facts *facts)
{
    uint32_t promise = 0;
    for (OpId id = 0; id < facts->ops.count; id++) {
        OpKind kind = facts->ops.at[id].kind;
        promise += kind == OP_CALL || kind == OP_BRANCH;
        promise +=
            3 * (kind == OP_INDEX || kind == OP_STORE || kind == OP_ARITH || kind == OP_CAST);
    }
    return promise;
}

static bool has_code(const Facts *facts)
{
    for (uint32_t i = 0; i < facts->functions.count; i++) {
        const Function *function = &facts->functions.at[i];
        if (function->ops.count > 0 && !(function->flags & FUNCTION_TOP_LEVEL)) {
            return true;
        }
    }
    return false;
}

static uint32_t unparsed_bytes(const Facts *facts)
{
    uint32_t bytes = 0;
    uint32_t reached = 0;
    for (uint32_t i = 0; i < facts->regions.count; i++) {
        Span span = facts->regions.at[i].span;
        if (facts->regions.at[i].kind == REGION_ERROR && span.end > reached) {
            bytes += span.end - MAX(span.start, reached);
            reached = span.end;
        }
    }
    return bytes;
}

static int most_promising_first(const void *a, const void *b)
{
    uint32_t first = ((const Candidate *)a)->promise;
    uint32_t second = ((const Candidate *)b)->promise;
    return (first < second) - (first > second);
}

static int worst_parsed_first(const void *a, const void *b)
{
    uint32_t first = ((const Candidate *)a)->unparsed;
    uint32_t second = ((const Candidate *)b)->unparsed;
    return (first < second) - (first > second);
}

static GArray *find_candidates(const SourceTree *tree, const GPtrArray *all,
                               const char *const *scope)
{
    g_autoptr(Patterns) patterns = patterns_new(scope);
    GArray *candidates = g_array_new(false, false, sizeof(Candidate));
    for (FileId id = 0; id < all->len; id++) {
        const Facts *facts = all->pdata[id];
        if (facts && language_is_c_family(facts->language) && has_code(facts) &&
            (!scope || patterns_match(patterns, source_tree_file(tree, id)->path))) {
            Candidate candidate = {id, promise_of(facts), unparsed_bytes(facts)};
            g_array_append_val(candidates, candidate);
        }
    }
    return candidates;
}

/* The sort is stable, so ties go by what came before, and in the end by path. */
static void take(GArray *candidates, GCompareFunc order, unsigned count, GArray *files)
{
    g_array_sort(candidates, order);
    count = MIN(count, candidates->len);
    for (unsigned i = 0; i < count; i++) {
        g_array_append_val(files, g_array_index(candidates, Candidate, i).file);
    }
    if (count > 0) {
        g_array_remove_range(candidates, 0, count);
    }
}

GArray *clang_short_list(const SourceTree *tree, const GPtrArray *facts, const char *const *scope)
{
    g_autoptr(GArray) candidates = find_candidates(tree, facts, scope);
    GArray *files = g_array_new(false, false, sizeof(FileId));
    take(candidates, most_promising_first, SHORT_LIST_BEST, files);
    take(candidates, worst_parsed_first, SHORT_LIST_WORST_PARSED, files);
    return files;
}
