#include "analyzers/compare/regressions.h"

#include "analyzers/compare/bared_sinks.h"
#include "analyzers/dataflow/routes.h"
#include "analyzers/text/stable_hash.h"

/* What makes two sinks the same, from the surest down. All are of one kind. */
typedef enum {
    SAME_PLACE,  /* in a file that is not edited */
    SAME_CODE,   /* in the same function */
    SAME_VALUES, /* there too, under other names */
    MOVED_CODE,  /* in any function */
    MOVED_VALUES,
    SAME_FUNCTION,    /* the statement was edited */
    MOVED_AND_EDITED, /* from the same origin */
    SAMENESS_COUNT,
} Sameness;

typedef struct {
    const Knowledge *then, *now;
    GHashTable *old_functions, *functions; /* sets of keys */
    uint32_t *olds;                        /* by new sink: the old one, or NONE */
    bool *is_taken;                        /* by old sink */
} SinkPairing;

static const KnownSink *sink_at(const Knowledge *knowledge, uint32_t position)
{
    return &g_array_index(knowledge->sinks, KnownSink, position);
}

/* 0 where that kind of sameness does not apply. */
static uint64_t identity_of(const KnownSink *sink, Sameness sameness, bool with_state)
{
    if ((sameness == SAME_PLACE) != (sink->offset != NONE)) {
        return 0;
    }
    uint64_t function = function_key_number(sink->function);
    const uint64_t parts[SAMENESS_COUNT] = {
        [SAME_PLACE] = hash_mix(function, sink->offset),
        [SAME_CODE] = hash_mix(function, sink->form.spelled),
        [SAME_VALUES] = hash_mix(function, sink->form.resolved),
        [MOVED_CODE] = sink->form.spelled,
        [MOVED_VALUES] = sink->form.resolved,
        [SAME_FUNCTION] = function,
        [MOVED_AND_EDITED] = sink->origin,
    };
    unsigned state = with_state ? 1 + sink->is_lead + 2 * (sink->answer >= SINK_UNPROVED) : 0;
    return hash_mix(hash_mix(parts[sameness], sink->kind), state);
}

static bool is_in(GHashTable *keys, const KnownSink *sink)
{
    return g_hash_table_contains(keys, GSIZE_TO_POINTER(function_key_number(sink->function)));
}

static bool share_route(const SinkPairing *p, const KnownSink *old, const KnownSink *sink)
{
    for (uint32_t i = 0; i < old->routes.count; i++) {
        for (uint32_t j = 0; j < sink->routes.count; j++) {
            if (function_key_number(
                    g_array_index(p->then->routes, KnownRoute, old->routes.first + i).function) ==
                function_key_number(
                    g_array_index(p->now->routes, KnownRoute, sink->routes.first + j).function)) {
                return true;
            }
        }
    }
    return false;
}

/* To remove a bug in one place does not excuse its like in another. */
static bool may_be_same(const SinkPairing *p, Sameness sameness, const KnownSink *old,
                        const KnownSink *sink)
{
    if (sameness <= SAME_VALUES || sameness == SAME_FUNCTION || share_route(p, old, sink)) {
        return true;
    }
    bool is_gone = !is_in(p->functions, old);
    bool is_new = !is_in(p->old_functions, sink);
    bool have_routes = old->routes.count && sink->routes.count;
    return have_routes ? is_gone && is_new : is_gone || is_new;
}

static void pair_by(const SinkPairing *p, Sameness sameness, bool with_state)
{
    /* The old sinks of one identity, as a list: the first plus one, and each one's next. */
    g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
    g_autofree uint32_t *nexts = g_new(uint32_t, p->then->sinks->len + 1);
    for (uint32_t i = p->then->sinks->len; i-- > 0;) {
        void *key = GSIZE_TO_POINTER(
            p->is_taken[i] ? 0 : identity_of(sink_at(p->then, i), sameness, with_state));
        if (key) {
            nexts[i] = GPOINTER_TO_UINT(g_hash_table_lookup(firsts, key));
            g_hash_table_insert(firsts, key, GUINT_TO_POINTER(i + 1));
        }
    }
    for (uint32_t i = 0; g_hash_table_size(firsts) && i < p->now->sinks->len; i++) {
        const KnownSink *sink = sink_at(p->now, i);
        void *key =
            GSIZE_TO_POINTER(p->olds[i] == NONE ? identity_of(sink, sameness, with_state) : 0);
        uint32_t old = GPOINTER_TO_UINT(g_hash_table_lookup(firsts, key)) - 1;
        while (old != NONE && p->is_taken[old]) {
            g_hash_table_insert(firsts, key, GUINT_TO_POINTER(nexts[old]));
            old = nexts[old] - 1;
        }
        for (; old != NONE && p->olds[i] == NONE; old = nexts[old] - 1) {
            if (!p->is_taken[old] && may_be_same(p, sameness, sink_at(p->then, old), sink)) {
                p->olds[i] = old;
                p->is_taken[old] = true;
            }
        }
    }
}

static GHashTable *keys_of(const Knowledge *knowledge)
{
    GHashTable *keys = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < knowledge->functions->len; i++) {
        FunctionKey key = g_array_index(knowledge->functions, KnownFunction, i).key;
        g_hash_table_add(keys, GSIZE_TO_POINTER(function_key_number(key)));
    }
    return keys;
}

/* By new sink: the old one, or NONE. The caller frees the array. */
static uint32_t *pair_sinks(const Knowledge *then, const Knowledge *now)
{
    g_autoptr(GHashTable) old_functions = keys_of(then);
    g_autoptr(GHashTable) functions = keys_of(now);
    g_autofree bool *is_taken = g_new0(bool, then->sinks->len + 1);
    uint32_t *olds = g_new(uint32_t, now->sinks->len + 1);
    memset(olds, 0xff, now->sinks->len * sizeof *olds);
    SinkPairing pairing = {then, now, old_functions, functions, olds, is_taken};
    for (Sameness sameness = 0; sameness < SAMENESS_COUNT; sameness++) {
        pair_by(&pairing, sameness, true);
        pair_by(&pairing, sameness, false);
    }
    return olds;
}

static bool is_unlimited(const Flows *flows, const Flow *flow, const KnownRoute *route)
{
    if (flow->bug_class->need == NEED_VALIDATION) {
        return true;
    }
    g_autoptr(GArray) routes = flows_routes(flows, flow, true);
    for (unsigned i = 0; routes && i < routes->len; i++) {
        if (g_array_index(routes, InputRoute, i).start.function == route->start.function) {
            return true;
        }
    }
    return false;
}

enum {
    SAME_ORIGIN = 1,
    SAME_START = 2
};

static unsigned likeness_of(const KnownRoute *a, const KnownRoute *b)
{
    return (a->origin == b->origin ? SAME_ORIGIN : 0) |
           (a->function.name == b->function.name ? SAME_START : 0);
}

/* A route is an old one if it takes the place of one that started in the same function, however
 * that read its input, or else of one from the same origin. */
static const KnownRoute *new_route(const Knowledge *then, const KnownSink *old,
                                   const Knowledge *now, const KnownSink *sink, const Flows *flows,
                                   const Flow *flow)
{
    if (old->routes.first == NONE || sink->routes.first == NONE) {
        return NULL;
    }
    const KnownRoute *before = &g_array_index(then->routes, KnownRoute, old->routes.first);
    const KnownRoute *after = &g_array_index(now->routes, KnownRoute, sink->routes.first);
    g_autofree bool *is_taken = g_new0(bool, old->routes.count + 1);
    g_autofree bool *is_old = g_new0(bool, sink->routes.count + 1);
    for (unsigned need = SAME_START | SAME_ORIGIN; need > 0; need--) {
        for (uint32_t i = 0; i < sink->routes.count; i++) {
            for (uint32_t j = 0; j < old->routes.count && !is_old[i]; j++) {
                if (!is_taken[j] && (likeness_of(&before[j], &after[i]) & need) == need) {
                    is_taken[j] = is_old[i] = true;
                }
            }
        }
    }
    for (uint32_t i = 0; i < sink->routes.count; i++) {
        if (!is_old[i] && is_unlimited(flows, flow, &after[i])) {
            return &after[i];
        }
    }
    return NULL;
}

/* Whether a flow ends at an op that has lost a guard, or is handed on by one. */
static bool is_exposed(const Program *program, const Flow *flow, const Knowledge *now, Range routes,
                       const Weakening *weakening)
{
    const IrFile *ir = program_ir(program, program_function_file(program, weakening->function));
    for (unsigned i = 0; i < weakening->exposed->len; i++) {
        OpId op = g_array_index(weakening->exposed, OpId, i);
        if (flow_sink(flow)->function == weakening->function && flow->sink_op == op) {
            return true;
        }
        for (uint32_t j = 0; j < routes.count && flow_sink(flow)->function != weakening->function;
             j++) {
            const FlowStep *start = &g_array_index(now->routes, KnownRoute, routes.first + j).start;
            if (start->function == weakening->function &&
                start->line == ir_line(ir, ir->ops.at[op].span.start)) {
                return true;
            }
        }
        for (uint32_t j = 0; ir->ops.at[op].kind == OP_CALL && j + 1 < flow->step_count; j++) {
            if (flow->steps[j].function == weakening->function &&
                flow->steps[j + 1].function != weakening->function &&
                flow->steps[j].line == ir_line(ir, ir->ops.at[op].span.start)) {
                return true;
            }
        }
    }
    return false;
}

static bool is_at_index(const Program *program, const Flow *flow)
{
    const Op *op = &program_ir(program, flow_sink(flow)->file)->ops.at[flow->sink_op];
    return op->kind == OP_INDEX && !(op->flags & OP_RANGE);
}

static const Weakening *lost_limit(const Program *program, const Flow *flow, const Knowledge *now,
                                   Range routes, const GArray *weakenings)
{
    if (flow->answer == SINK_PROVED || flow->bug_class->need == NEED_VALIDATION) {
        return NULL;
    }
    for (unsigned i = 0; i < weakenings->len; i++) {
        const Weakening *weakening = &g_array_index(weakenings, Weakening, i);
        /* One that is replaced is as often tightened. An end may equal a length; an index may not.
         */
        if (weakening->is_limit && weakening->kind != WEAKENING_REPLACED &&
            (!weakening->is_by_one || is_at_index(program, flow)) &&
            is_exposed(program, flow, now, routes, weakening)) {
            return weakening;
        }
    }
    return NULL;
}

/* An edited statement is paired by a guess, which is too little to make a lead of what is none. */
static bool is_same_code(const KnownSink *old, const KnownSink *sink)
{
    return sink->offset != NONE || forms_agree(old->form, sink->form);
}

static bool judge(const Knowledge *then, const KnownSink *old, const Knowledge *now,
                  const KnownSink *sink, const GArray *weakenings, const Flows *flows,
                  Regression *out)
{
    const Flow *flow = out->flow;
    out->is_lead = sink->is_lead;
    if (!flow->checked && (!old || old->is_weak) && !flow->guessed) {
        out->kind = REGRESSION_NEW;
        out->is_lead |= out->weakening != NULL;
        return true;
    }
    if (!flow->checked && old && old->answer >= SINK_UNPROVED) {
        out->kind = REGRESSION_UNGUARDED;
        out->is_lead |= weakenings->len > 0 && is_same_code(old, sink);
        return out->is_lead || !flow->guessed;
    }
    if (out->weakening) {
        out->kind = REGRESSION_LOST_LIMIT;
        out->is_lead = true;
        return true;
    }
    if (!sink->is_lead || !old) {
        return false;
    }
    /* Input that was only guessed at, or of a harmless kind, has given way to the real thing. */
    const KnownRoute *route = new_route(then, old, now, sink, flows, flow);
    out->kind = REGRESSION_NEW_ROUTE;
    out->route = route ? route->start : flow->steps[0];
    return route || !old->is_lead;
}

static bool has_lead_in(const GArray *found, FunctionId function)
{
    for (unsigned i = 0; i < found->len; i++) {
        const Regression *regression = &g_array_index(found, Regression, i);
        if (regression->is_lead && flow_sink(regression->flow)->function == function) {
            return true;
        }
    }
    return false;
}

/* With no input to go by, only a limit that is plainly gone or wider counts. */
static void add_bared(GArray *found, const Analysis *analysis, const Rules *rules,
                      const Weakening *weakening)
{
    if (!weakening->is_limit || weakening->kind == WEAKENING_REPLACED || weakening->is_by_one ||
        !weakening->exposed->len || has_lead_in(found, weakening->function)) {
        return;
    }
    Regression regression = {REGRESSION_BARED, bared_sink_find(analysis, rules, weakening),
                             .weakening = weakening, .is_lead = true};
    g_array_append_vals(found, &regression, regression.flow != NULL);
}

static void regression_clear(void *data)
{
    const Regression *regression = data;
    if (regression->kind == REGRESSION_BARED) {
        bared_sink_free((Flow *)regression->flow);
    }
}

GArray *regressions_find(const Knowledge *then, const Knowledge *now, const Analysis *analysis,
                         const Rules *rules, const GArray *weakenings)
{
    g_autofree uint32_t *olds = pair_sinks(then, now);
    GArray *found = g_array_new(false, false, sizeof(Regression));
    g_array_set_clear_func(found, regression_clear);
    for (uint32_t i = 0; i < now->sinks->len; i++) {
        const Flow *flow = flows_get(analysis->flows, i);
        const KnownSink *old = olds[i] == NONE ? NULL : sink_at(then, olds[i]);
        Regression regression = {.flow = flow,
                                 .old_answer = old ? old->answer : SINK_UNGUARDED,
                                 .weakening = lost_limit(analysis->program, flow, now,
                                                         sink_at(now, i)->routes, weakenings)};
        if (!flow->weak &&
            judge(then, old, now, sink_at(now, i), weakenings, analysis->flows, &regression)) {
            g_array_append_val(found, regression);
        }
    }
    for (unsigned i = 0; i < weakenings->len; i++) {
        add_bared(found, analysis, rules, &g_array_index(weakenings, Weakening, i));
    }
    return found;
}
