#include "analyzers/dataflow/flows.h"

#include "analyzers/dataflow/check.h"
#include "analyzers/dataflow/presumed_input.h"
#include "analyzers/dataflow/reachability.h"
#include "analyzers/dataflow/signals.h"
#include "base/parallel.h"

#define MAX_LOOK_BACK 64 /* flows, for a lead that says the same */

#define MAX_CAPS_NAMED 3

const char *const SINK_ANSWER_NAMES[] = {"violated", "unguarded", "unproved", "proved", NULL};

/* The notes that flows_trace_to() makes later, on any thread. */
typedef struct {
    GMutex lock;
    GStringChunk *chunk;
} Texts;

typedef struct {
    GStringChunk *texts;
    GArray *marks;
    GArray *flows; /* those whose sink is here */
} FileFlows;

struct Flows {
    const Program *program;
    const Rules *rules;
    const Check *const *checks;
    Matches *matches;
    ValueProgram *values;
    Solution *solution;
    Reachability *reachabilities;
    FileFlows *files;
    GPtrArray *flows; /* of Flow *, into `files` */
    Texts *texts;
};

static FlowStep step_at(const Flows *flows, FunctionId function, OpId op, const char *note)
{
    FileId file = program_function_file(flows->program, function);
    const IrFile *ir = program_ir(flows->program, file);
    return (FlowStep){file, ir_line(ir, ir->ops.at[op].span.start), function, note};
}

/* The solver keeps one path to a sink, and the caller that passes the worst value may be another.
 * Then the path starts anew, through that call. */
static void reroute(const Flows *flows, const Call *via, GStringChunk *texts, GArray *steps,
                    StepId *first)
{
    const OpTaint *reach = flows->solution->functions[via->caller].ops;
    StepId argument =
        reach ? reach[via->op - program_function(flows->program, via->caller)->ops.first].step : 0;
    FlowStep call = step_at(flows, via->caller, via->op, NULL);
    unsigned rest = steps->len;
    for (unsigned i = steps->len; i-- > 0;) {
        const FlowStep *step = &g_array_index(steps, FlowStep, i);
        if (!argument || (step->file == call.file && step->line == call.line)) {
            return;
        }
        rest = step->function == via->callee ? i : rest;
    }
    const IrFile *ir =
        program_ir(flows->program, program_function_file(flows->program, via->callee));
    g_autofree char *note = g_strdup_printf(
        "passed to `%s`", ir_text(ir, program_function(flows->program, via->callee)->qualified));
    call.note = g_string_chunk_insert_const(texts, note);
    g_autoptr(GArray) start = g_array_new(false, false, sizeof(FlowStep));
    trace_table_describe(flows->solution->trace, argument, texts, start);
    g_array_append_val(start, call);
    g_array_prepend_vals(g_array_remove_range(steps, 0, rest), start->data, start->len);
    *first = argument;
}

/* Sets the steps and the origin of a flow that has its sink. */
static void add_path(const Flows *flows, Flow *flow, FunctionId function, StepId path,
                     const Call *via)
{
    GStringChunk *texts = flows->files[program_function_file(flows->program, function)].texts;
    flow->input = path;
    GArray *steps = g_array_new(false, false, sizeof(FlowStep));
    trace_table_describe(flows->solution->trace, path, texts, steps);
    if (via) {
        reroute(flows, via, texts, steps, &path);
    }
    if (flow->lead && path && path_strays(flows->program, flows->solution, path, function)) {
        flow->lead = false;
        flow->guessed = true;
    }
    const PlaceTaint *bytes =
        path ? path_of_decoded_bytes(flows->program, flows->solution, path) : NULL;
    if (bytes) {
        g_autoptr(GArray) start = g_array_new(false, false, sizeof(FlowStep));
        trace_table_describe(flows->solution->trace, bytes->step, texts, start);
        g_array_index(steps, FlowStep, 0).note = "decoded as a number";
        g_array_prepend_vals(steps, start->data, start->len);
        path = bytes->step;
        flow->weak |= bytes->doubts & DOUBT_WEAK;
        flow->lead &= !flow->weak;
    }
    g_autofree char *note = g_strconcat(path ? "reaches " : "", flow->sink, NULL);
    FlowStep last =
        step_at(flows, function, flow->sink_op, g_string_chunk_insert_const(texts, note));
    flow->step_count = g_array_append_val(steps, last)->len;
    flow->steps = g_realloc_n(g_array_free(steps, false), flow->step_count, sizeof(FlowStep));
    flow->origin =
        path ? trace_table_step(flows->solution->trace, path)->source->origin : "any caller";
}

static Flow flow_of_hit(const Flows *flows, Evaluation *evaluation, const SinkMatch *hit)
{
    FileId file = program_function_file(flows->program, hit->function);
    GStringChunk *texts = flows->files[file].texts;
    g_autoptr(GString) text = g_string_new(NULL);
    Judgement judgement = {SINK_UNGUARDED, text};
    judge_sink(evaluation, hit, &judgement);
    flows->solution->functions[hit->function].caps |=
        (evaluation->gave_up ? CAP_STEPS : 0) |
        (evaluation->kept_in && judgement.answer != SINK_PROVED ? CAP_REACH : 0);
    Flow flow = {
        .bug_class = hit->rule->bug_class,
        .sink_op = hit->op,
        .answer = judgement.answer,
        .reason = g_string_chunk_insert_const(texts, text->str),
        .checked = judgement.answer >= SINK_UNPROVED,
        .weak = hit->taint.doubts & DOUBT_WEAK,
        .guessed = hit->taint.doubts & DOUBT_GUESSED ||
                   (judgement.is_guess && judgement.answer < SINK_UNPROVED),
    };
    /* A library is mostly told on purpose which file to open, or which address to call, and
     * a decoder narrows numbers on purpose. */
    const Rule *source = trace_table_step(flows->solution->trace, hit->taint.step)->source;
    bool may_be_meant =
        flow.bug_class->need == NEED_VALIDATION && !g_str_equal(flow.bug_class->family, "lifetime");
    flow.guessed |= source_is_presumed(source) && (may_be_meant || hit->syntax == SYNTAX_NARROWING);
    flow.lead = hit->reportable && !flow.checked && !flow.weak && !flow.guessed;
    sink_spell(program_ir(flows->program, file), hit, g_string_truncate(text, 0));
    flow.sink = g_string_chunk_insert_const(texts, text->str);

    add_path(flows, &flow, hit->function, hit->taint.step, flow.checked ? NULL : judgement.via);
    return flow;
}

static Flow flow_of_report(const Flows *flows, FunctionId function, const CheckReport *report)
{
    Flow flow = {
        .bug_class = rules_class(flows->rules, report->bug_class, 0),
        .sink = report->sink,
        .sink_op = report->op,
        .check = report->check->name,
        .is_distinct = report->check->has_distinct_sinks || !report->input,
        .answer = report->is_tested ? SINK_VIOLATED : SINK_UNGUARDED,
        .reason = report->reason,
        .lead = true,
    };
    add_path(flows, &flow, function, report->input, report->via);
    return flow;
}

static void flow_clear(void *flow)
{
    g_free((FlowStep *)((Flow *)flow)->steps);
}

static int compare_lines(const void *left, const void *right)
{
    uint32_t a = flow_sink(left)->line;
    uint32_t b = flow_sink(right)->line;
    return (a > b) - (a < b);
}

/* One missing check is one bug, however often the function then uses the value. */
static bool is_same_bug(const Flow *a, const Flow *b)
{
    bool is_same_source =
        a->steps[0].file == b->steps[0].file && a->steps[0].line == b->steps[0].line;
    if (a->sink_op == b->sink_op && (a->check || b->check)) {
        return true;
    }
    if (a->bug_class != b->bug_class || flow_sink(a)->function != flow_sink(b)->function) {
        return false;
    }
    if (a->is_distinct || b->is_distinct) {
        return a->sink == b->sink;
    }
    return is_same_source || flow_sink(a)->line == flow_sink(b)->line;
}

static void append_repeat(Flow *lead, const Flow *repeat)
{
    while (lead->next_repeat) {
        lead = (Flow *)lead->next_repeat;
    }
    lead->next_repeat = repeat;
}

static void join_repeated_leads(GArray *flows)
{
    Flow *at = (Flow *)flows->data;
    for (unsigned i = 0; i < flows->len; i++) {
        for (unsigned j = i; at[i].lead && j-- > 0 && i - j <= MAX_LOOK_BACK;) {
            at[i].repeat = at[j].lead && is_same_bug(&at[i], &at[j]);
            at[i].lead = !at[i].repeat;
            if (at[i].repeat) {
                append_repeat(&at[j], &at[i]);
            }
        }
    }
}

static void add_sink_flows(const Flows *flows, Evaluation *evaluation, FunctionId id, GArray *found)
{
    const OpTaint *reach = flows->solution->functions[id].ops;
    for (uint32_t i = 0; i < program_function(flows->program, id)->ops.count; i++) {
        if (reach[i].hit) {
            Flow flow =
                flow_of_hit(flows, evaluation,
                            &g_array_index(flows->solution->hits, SinkMatch, reach[i].hit - 1));
            g_array_append_val(found, flow);
        }
    }
}

static void add_check_flows(const Flows *flows, Evaluation *evaluation, FunctionId id,
                            GArray *found)
{
    FileId file = program_function_file(flows->program, id);
    const IrFile *ir = program_ir(flows->program, file);
    g_autoptr(GArray) reports = g_array_new(false, false, sizeof(CheckReport));
    CheckRun run = {flows->program,
                    flows->rules,
                    id,
                    ir,
                    program_function(flows->program, id),
                    language_traits(ir->language),
                    evaluation,
                    reports,
                    flows->files[file].texts};
    for (const Check *const *check = flows->checks; *check; check++) {
        run.check = *check;
        if (run.check->needs_no_input || flows->solution->functions[id].ops) {
            run.check->run(&run);
        }
    }
    for (unsigned i = 0; i < reports->len; i++) {
        Flow flow = flow_of_report(flows, id, &g_array_index(reports, CheckReport, i));
        g_array_append_val(found, flow);
    }
}

static GArray *collect_flows(const Flows *flows, FileId file)
{
    GArray *found = g_array_new(false, false, sizeof(Flow));
    g_array_set_clear_func(found, flow_clear);
    g_autoptr(Evaluation) evaluation = evaluation_new(flows->values);
    Range functions = program_ir(flows->program, file)
                          ? program_file_functions(flows->program, file)
                          : (Range){0};
    for (FunctionId id = functions.first; id < functions.first + functions.count; id++) {
        if (flows->solution->functions[id].ops) {
            add_sink_flows(flows, evaluation, id, found);
        }
        const Function *function = program_function(flows->program, id);
        if (function->blocks.count && !(function->flags & (FUNCTION_TEST | FUNCTION_NO_BODY))) {
            add_check_flows(flows, evaluation, id, found);
        }
    }
    g_array_sort(found, compare_lines);
    join_repeated_leads(found);
    return found;
}

static void describe_file(uint32_t file, void *data)
{
    const Flows *flows = data;
    FileFlows *own = &flows->files[file];
    if (own->texts) {
        return;
    }
    own->texts = g_string_chunk_new(1024);
    own->flows = collect_flows(flows, file);
    own->marks = signals_new(flows->program, flows->rules, flows->matches, flows->solution, file,
                             own->texts);
}

static void file_flows_clear(FileFlows *own)
{
    g_clear_pointer(&own->texts, g_string_chunk_free);
    g_array_unref(own->marks);
    g_array_unref(own->flows);
}

/* Follows input, and describes each file that has no description. */
static void solve(Flows *flows, DiskCache *cache)
{
    const Program *program = flows->program;
    uint32_t file_count = source_tree_count(program_tree(program));
    flows->matches = matches_new(program, flows->rules);
    flows->solution = solution_new(program, flows->rules, flows->matches, cache);
    flows->reachabilities = reachability_new(program, flows->matches, flows->solution);
    flows->values = value_program_new(program, flows->matches, flows->solution);
    parallel_for(file_count, describe_file, flows);
    for (FileId file = 0; file < file_count; file++) {
        GArray *own = flows->files[file].flows;
        for (unsigned i = 0; i < own->len; i++) {
            g_ptr_array_add(flows->flows, &g_array_index(own, Flow, i));
        }
    }
}

static void drop_solution(Flows *flows)
{
    value_program_free(flows->values);
    matches_free(flows->matches);
    solution_free(flows->solution);
    g_free(flows->reachabilities);
}

Flows *flows_new(const Program *program, const Rules *rules, const Check *const *checks,
                 DiskCache *cache)
{
    Flows *flows = g_new(Flows, 1);
    *flows = (Flows){program,
                     rules,
                     checks,
                     .files = g_new0(FileFlows, source_tree_count(program_tree(program))),
                     .flows = g_ptr_array_new(),
                     .texts = g_new(Texts, 1)};
    g_mutex_init(&flows->texts->lock);
    flows->texts->chunk = g_string_chunk_new(4096);
    solve(flows, cache);
    return flows;
}

void flows_update(Flows *flows, const Program *program, const bool *changed, DiskCache *cache)
{
    for (FileId file = 0; file < source_tree_count(program_tree(program)); file++) {
        if (changed[file]) {
            file_flows_clear(&flows->files[file]);
        }
    }
    /* The answers that stay were given up on where they were before. */
    g_autofree uint32_t *caps = g_new0(uint32_t, program_function_count(program) + 1);
    for (FunctionId id = 0; id < program_function_count(program); id++) {
        if (!changed[program_function_file(program, id)]) {
            caps[id] = flows->solution->functions[id].caps & (CAP_STEPS | CAP_REACH);
        }
    }
    drop_solution(flows);
    g_ptr_array_set_size(flows->flows, 0);
    flows->program = program;
    solve(flows, cache);
    for (FunctionId id = 0; id < program_function_count(program); id++) {
        flows->solution->functions[id].caps |= caps[id];
    }
}

void flows_free(Flows *flows)
{
    if (!flows) {
        return;
    }
    for (FileId file = 0; file < source_tree_count(program_tree(flows->program)); file++) {
        file_flows_clear(&flows->files[file]);
    }
    g_free(flows->files);
    g_ptr_array_unref(flows->flows);
    drop_solution(flows);
    g_mutex_clear(&flows->texts->lock);
    g_string_chunk_free(flows->texts->chunk);
    g_free(flows->texts);
    g_free(flows);
}

uint32_t flows_count(const Flows *flows)
{
    return flows->flows->len;
}

const Flow *flows_get(const Flows *flows, uint32_t index)
{
    return flows->flows->pdata[index];
}

const GArray *flows_signals(const Flows *flows, FileId file)
{
    return flows->files[file].marks;
}

const Reachability *flows_reachability(const Flows *flows, FunctionId function)
{
    return &flows->reachabilities[function];
}

/* The most dangerous input among the ops that start on a line. Sets `flow_step.function`. */
static OpTaint reach_of_line(const Flows *flows, FlowStep *flow_step)
{
    const IrFile *ir = program_ir(flows->program, flow_step->file);
    Range functions = ir ? program_file_functions(flows->program, flow_step->file) : (Range){0};
    OpTaint best = {0};
    for (FunctionId id = functions.first; id < functions.first + functions.count; id++) {
        const OpTaint *reach = flows->solution->functions[id].ops;
        const Function *function = program_function(flows->program, id);
        if (!reach || flow_step->line < ir_line(ir, function->span.start) ||
            flow_step->line > ir_line(ir, function->span.end)) {
            continue;
        }
        Range ops = function->ops;
        for (uint32_t i = 0; i < ops.count; i++) {
            if (reach[i].danger > best.danger &&
                ir_line(ir, ir->ops.at[ops.first + i].span.start) == flow_step->line) {
                best = reach[i];
                flow_step->function = id;
            }
        }
    }
    return best;
}

static GArray *trace_to(const Flows *flows, FileId file, uint32_t line, GStringChunk *notes)
{
    GArray *steps = g_array_new(false, false, sizeof(FlowStep));
    FlowStep last = {file, line, NONE, "used here"};
    OpTaint reach = reach_of_line(flows, &last);
    if (!reach.step) {
        return steps;
    }
    trace_table_describe(flows->solution->trace, reach.step, notes, steps);
    const FlowStep *previous = &g_array_index(steps, FlowStep, steps->len - 1);
    if (previous->file != file || previous->line != line) {
        g_array_append_val(steps, last);
    }
    return steps;
}

GArray *flows_trace_to(const Flows *flows, FileId file, uint32_t line)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&flows->texts->lock);
    return trace_to(flows, file, line, flows->texts->chunk);
}

GArray *flows_places_to(const Flows *flows, FileId file, uint32_t line)
{
    return trace_to(flows, file, line, NULL);
}

char *flow_describe(const Flow *flow)
{
    return flow->step_count == 1
               ? g_strdup(flow->sink)
               : g_strdup_printf("input from %s reaches %s", flow->origin, flow->sink);
}

char *flow_explain(const Flow *flow)
{
    static const char *const PHRASES[] = {
        [SINK_VIOLATED] = "the check is not enough",
        [SINK_UNGUARDED] = "no check seen",
        [SINK_UNPROVED] = "check seen, not proved enough",
        [SINK_PROVED] = "check seen, and proved enough",
    };
    if (flow->step_count == 1) {
        return g_strdup(flow->reason);
    }
    return g_strconcat(PHRASES[flow->answer], *flow->reason ? ": " : "", flow->reason, NULL);
}

const ValueProgram *flows_values(const Flows *flows)
{
    return flows->values;
}

bool flows_is_capped(const Flows *flows, FunctionId function)
{
    return flows->solution->functions[function].caps != 0;
}

static const char *cap_phrase(uint32_t caps)
{
    if (caps & CAP_VALUES) {
        return "too many untrusted values at once";
    }
    if (caps & CAP_SEEDS) {
        return "too many ways for input to enter it";
    }
    if (caps & CAP_RUNS) {
        return "too many rounds of a loop or a recursion";
    }
    return caps & CAP_STEPS ? "too many tests of one value" : "one value comes too far";
}

char *flows_warning(const Flows *flows)
{
    g_autoptr(GString) places = g_string_new(NULL);
    uint32_t count = 0;
    for (FunctionId id = 0; id < program_function_count(flows->program); id++) {
        uint32_t caps = flows->solution->functions[id].caps;
        if (caps && count++ < MAX_CAPS_NAMED) {
            FileId file = program_function_file(flows->program, id);
            g_string_append_printf(places, "%s%s:%u (%s)", places->len ? ", " : "",
                                   source_tree_file(program_tree(flows->program), file)->path,
                                   ir_line(program_ir(flows->program, file),
                                           program_function(flows->program, id)->name_offset),
                                   cap_phrase(caps));
        }
    }
    if (count > MAX_CAPS_NAMED) {
        g_string_append_printf(places, " and %u more", count - MAX_CAPS_NAMED);
    }
    return count ? g_strdup_printf("input was followed only in part in %u function%s, so leads "
                                   "there may be missing: %s",
                                   count, count == 1 ? "" : "s", places->str)
                 : NULL;
}
