#include "analyzers/flows.h"

#include "analyzers/taint/exposure.h"
#include "analyzers/taint/marks.h"

/* Texts are added after the flows are built too, by flows_trace_to() on any thread. */
typedef struct {
    GMutex lock;
    GStringChunk *chunk;
} Texts;

struct Flows {
    const Program *program;
    Solution *solution;
    Texts *texts;
    GArray *flows;    /* of Flow */
    GPtrArray *marks; /* by FileId: a GArray of Mark */
    Exposure *exposures;
};

static Flow flow_of_hit(const Flows *flows, const Hit *hit)
{
    FileId file = program_function_file(flows->program, hit->function);
    const Facts *facts = program_facts(flows->program, file);
    GStringChunk *texts = flows->texts->chunk;
    g_autoptr(GString) text = g_string_new(NULL);
    sink_spell(facts, hit, text);
    Flow flow = {
        .bug_class = hit->rule->bug_class,
        .origin = trail_step(flows->solution->trail, hit->taint.step)->source->origin,
        .sink = g_string_chunk_insert_const(texts, text->str),
        .sink_op = hit->op,
        .checked = hit->checked,
        .weak = hit->taint.doubts & DOUBT_WEAK,
        .guessed = hit->taint.doubts & DOUBT_GUESSED,
        .lead = hit->rule->lead && !hit->checked && !hit->taint.doubts,
    };
    GArray *hops = g_array_new(false, false, sizeof(Hop));
    trail_describe(flows->solution->trail, hit->taint.step, texts, hops);
    Hop last = {file, facts_line(facts, facts->ops.at[hit->op].span.start), hit->function,
                g_string_chunk_insert_const(texts, g_string_prepend(text, "reaches ")->str)};
    g_array_append_val(hops, last);
    flow.hop_count = hops->len;
    flow.hops = (const Hop *)g_array_free(hops, false);
    return flow;
}

static void flow_clear(void *flow)
{
    g_free((Hop *)((Flow *)flow)->hops);
}

static int compare_flows(const void *left, const void *right)
{
    const Flow *a = left;
    const Flow *b = right;
    if (flow_sink(a)->file != flow_sink(b)->file) {
        return flow_sink(a)->file < flow_sink(b)->file ? -1 : 1;
    }
    if (flow_sink(a)->line != flow_sink(b)->line) {
        return flow_sink(a)->line < flow_sink(b)->line ? -1 : 1;
    }
    return (a->sink_op > b->sink_op) - (a->sink_op < b->sink_op);
}

/* `to[..n].copy_from_slice(&from[..n])` is one bug. */
static void keep_one_lead_per_line(GArray *flows)
{
    const Flow *last = NULL;
    for (unsigned i = 0; i < flows->len; i++) {
        Flow *flow = &g_array_index(flows, Flow, i);
        if (flow->lead && last && last->bug_class == flow->bug_class &&
            flow_sink(last)->file == flow_sink(flow)->file &&
            flow_sink(last)->line == flow_sink(flow)->line) {
            flow->lead = false;
        }
        last = flow->lead ? flow : last;
    }
}

static void collect_flows(Flows *flows)
{
    const GArray *hits = flows->solution->hits;
    flows->flows = g_array_sized_new(false, false, sizeof(Flow), hits->len);
    g_array_set_clear_func(flows->flows, flow_clear);
    for (unsigned i = 0; i < hits->len; i++) {
        Flow flow = flow_of_hit(flows, &g_array_index(hits, Hit, i));
        g_array_append_val(flows->flows, flow);
    }
    g_array_sort(flows->flows, compare_flows);
    keep_one_lead_per_line(flows->flows);
}

Flows *flows_new(const Program *program, const Rules *rules)
{
    Matches *matches = matches_new(program, rules);
    Flows *flows = g_new0(Flows, 1);
    flows->program = program;
    flows->solution = solution_new(program, rules, matches);
    flows->exposures = exposures_new(program, matches, flows->solution);
    flows->texts = g_new(Texts, 1);
    g_mutex_init(&flows->texts->lock);
    flows->texts->chunk = g_string_chunk_new(65536);
    collect_flows(flows);
    flows->marks = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (FileId file = 0; file < source_tree_count(program_tree(program)); file++) {
        g_ptr_array_add(flows->marks, marks_new(program, rules, matches, flows->solution, file,
                                                flows->texts->chunk));
    }
    matches_free(matches);
    return flows;
}

void flows_free(Flows *flows)
{
    if (!flows) {
        return;
    }
    solution_free(flows->solution);
    g_mutex_clear(&flows->texts->lock);
    g_string_chunk_free(flows->texts->chunk);
    g_free(flows->texts);
    g_array_unref(flows->flows);
    g_ptr_array_unref(flows->marks);
    g_free(flows->exposures);
    g_free(flows);
}

uint32_t flows_count(const Flows *flows)
{
    return flows->flows->len;
}

const Flow *flows_get(const Flows *flows, uint32_t index)
{
    return &g_array_index(flows->flows, Flow, index);
}

const GArray *flows_marks(const Flows *flows, FileId file)
{
    return flows->marks->pdata[file];
}

const Exposure *flows_exposure(const Flows *flows, FunctionId function)
{
    return &flows->exposures[function];
}

/* The most dangerous input among the ops that start on a line. Sets `hop.function`. */
static Reach reach_of_line(const Flows *flows, Hop *hop)
{
    const Facts *facts = program_facts(flows->program, hop->file);
    Range functions = facts ? program_file_functions(flows->program, hop->file) : (Range){0};
    Reach best = {0};
    for (FunctionId id = functions.first; id < functions.first + functions.count; id++) {
        const Reach *reach = flows->solution->reach->pdata[id];
        Range ops = program_function(flows->program, id)->ops;
        for (uint32_t i = 0; reach && i < ops.count; i++) {
            if (reach[i].danger > best.danger &&
                facts_line(facts, facts->ops.at[ops.first + i].span.start) == hop->line) {
                best = reach[i];
                hop->function = id;
            }
        }
    }
    return best;
}

GArray *flows_trace_to(const Flows *flows, FileId file, uint32_t line)
{
    GArray *hops = g_array_new(false, false, sizeof(Hop));
    Hop last = {file, line, NONE, "used here"};
    Reach reach = reach_of_line(flows, &last);
    if (!reach.step) {
        return hops;
    }
    g_mutex_lock(&flows->texts->lock);
    trail_describe(flows->solution->trail, reach.step, flows->texts->chunk, hops);
    g_mutex_unlock(&flows->texts->lock);
    const Hop *previous = &g_array_index(hops, Hop, hops->len - 1);
    if (previous->file != file || previous->line != line) {
        g_array_append_val(hops, last);
    }
    return hops;
}
