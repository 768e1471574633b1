/* Runs the solver, and turns the events of each arrival into the Solution. */
#include "analyzers/dataflow/taint/propagation.h"
#include "base/parallel.h"

/* The validation that is made of a shared field, anywhere in the program. */
typedef struct {
    ClassSet classes;
    FunctionId tester; /* the only function that tests it; NONE if there are several */
} FieldValidation;

typedef struct {
    const TaintProgram *shared;
    Solution *solution;
    const GPtrArray *arrivals;
    FieldValidation *validations; /* by the FieldId of the storage */
} Collection;

/* ---- Tests of shared fields ---- */

static FieldValidation *validation_of(const Collection *all, FieldId field)
{
    return &all->validations[program_field_storage(all->shared->program, field)];
}

static void add_validation(const Collection *all, FieldId field, FunctionId tester,
                           ClassSet classes)
{
    if (field != NONE) {
        FieldValidation *known = validation_of(all, field);
        known->tester = !known->classes || known->tester == tester ? tester : NONE;
        known->classes |= classes;
    }
}

/* NONE if it came as a parameter: what a callee tests, it tests for its own use. */
static FieldId field_last_read(const TraceTable *trace, StepId id)
{
    const TraceNode *step = trace_table_step(trace, id);
    while (step->previous && step->kind != STEP_LOAD && step->kind != STEP_PARAMETER) {
        step = trace_table_step(trace, step->previous);
    }
    return step->kind == STEP_LOAD ? step->subject : NONE;
}

static void collect_validations(const Collection *all, FunctionId id, const Arrival *arrival)
{
    const Event *events = summary_part(arrival->summary, PART_EVENTS);
    for (uint32_t i = 0; i < arrival->summary->counts[PART_EVENTS]; i++) {
        const Event *test = &events[i];
        if (test->kind == EVENT_TEST) {
            FieldId field =
                test->subject == NONE
                    ? field_last_read(all->solution->trace, test->taint.step + arrival->steps)
                    : stable_key_id(all->shared->field_keys, test->subject);
            add_validation(all, field, id, test->taint.checked);
        }
    }
}

/* ---- Sinks ---- */

/* What validates any text also serves a rule that asks for validation of something else. */
static bool satisfies(const TaintProgram *shared, const Rule *rule, ClassSet checked)
{
    return checked & rule->bug_class->bit ||
           (rule->need == NEED_VALIDATION &&
            (checked & shared->text_classes) == shared->text_classes);
}

static bool passed_validated_field(const Collection *all, const SinkMatch *hit)
{
    StepId id = hit->taint.step;
    for (unsigned left = hit->taint.stores; id && left;) {
        const TraceNode *step = trace_table_step(all->solution->trace, id);
        if (step->kind == STEP_LOAD) {
            const FieldValidation *known = validation_of(all, step->subject);
            /* The sink's own function has had its tests weighed path by path. */
            if (known->tester != hit->function &&
                satisfies(all->shared, hit->rule, known->classes)) {
                return true;
            }
            left--;
        }
        id = step->previous;
    }
    return false;
}

static uint64_t hit_danger(const SinkMatch *hit)
{
    bool is_lead = !hit->checked && !hit->taint.doubts && hit->reportable;
    return (uint64_t)is_lead << 32 | taint_danger(&hit->taint);
}

static void note_sink(const Collection *all, FunctionId id, const Event *event, Taint taint,
                      OpTaint *reach)
{
    const Rule *rule = rules_row(all->shared->rules, event->subject);
    if (taint.safe & rule->bug_class->bit) {
        return;
    }
    taint.doubts |= taint.stores > MAX_CERTAIN_STORES ? DOUBT_GUESSED : 0;
    SinkMatch hit = {rule,
                     id,
                     event->op,
                     event->syntax,
                     taint,
                     event->place,
                     .is_wrapped = event->is_wrapped,
                     event->reportable};
    hit.checked = satisfies(all->shared, rule, taint.checked) || passed_validated_field(all, &hit);

    const Program *program = all->shared->program;
    const IrFile *ir = program_ir(program, program_function_file(program, id));
    const Op *op = &ir->ops.at[hit.op];
    while (hit.operand + 1 < op->operand_count && ir_operand(ir, op, hit.operand) != hit.place) {
        hit.operand++;
    }
    GArray *hits = all->solution->hits;
    if (!reach->hit) {
        reach->hit = g_array_append_val(hits, hit)->len;
        return;
    }
    SinkMatch *kept = &g_array_index(hits, SinkMatch, reach->hit - 1);
    SinkMatch other = hit;
    if (hit_danger(&hit) > hit_danger(kept)) {
        other = *kept;
        *kept = hit;
    }
    if (!other.checked) {
        trace_table_add_confluence(all->solution->trace, kept->taint.step, &other.taint);
    }
}

static void collect_sinks(const Collection *all, FunctionId id, const Arrival *arrival)
{
    OpId first = program_function(all->shared->program, id)->ops.first;
    const Event *events = summary_part(arrival->summary, PART_EVENTS);
    for (uint32_t i = 0; i < arrival->summary->counts[PART_EVENTS]; i++) {
        if (events[i].kind == EVENT_SINK) {
            note_sink(all, id, &events[i], arrival_taint(arrival, events[i].taint),
                      &all->solution->functions[id].ops[events[i].op - first]);
        }
    }
}

/* ---- Ops and places ---- */

static void note_place(PlaceTaint *known, const Taint *taint)
{
    if (place_taint_exceeds(place_taint_of(taint), *known)) {
        *known = place_taint_of(taint);
    }
}

static void note_operand(OpTaint *reach, const Taint *taint)
{
    uint32_t danger = taint_danger(taint);
    if (danger > reach->danger) {
        reach->step = taint->step;
        reach->danger = danger;
    }
}

static void note_event(FunctionTaint *found, const Function *function, const Event *event,
                       Taint taint)
{
    OpTaint *reach = &found->ops[event->op - function->ops.first];
    switch (event->kind) {
    case EVENT_READ:
        note_operand(reach, &taint);
        note_place(&found->places[event->place - function->places.first], &taint);
        break;
    case EVENT_HOLD:
        note_place(&found->places[event->place - function->places.first], &taint);
        break;
    case EVENT_BRING:
        reach->brings_input = true;
        break;
    case EVENT_WRITE:
        if (!found->writes) {
            found->writes = g_array_new(false, false, sizeof(InputWrite));
        }
        g_array_append_vals(found->writes, &(InputWrite){event->op, event->place}, 1);
        break;
    default:
        break;
    }
}

static void collect_function(uint32_t id, void *data)
{
    const Collection *all = data;
    const GArray *arrivals = all->arrivals->pdata[id];
    if (!arrivals) {
        return;
    }
    const Function *function = program_function(all->shared->program, id);
    FunctionTaint *found = &all->solution->functions[id];
    found->ops = g_new0(OpTaint, function->ops.count);
    found->places = g_new0(PlaceTaint, function->places.count);
    for (unsigned i = 0; i < arrivals->len; i++) {
        const Arrival *arrival = &g_array_index(arrivals, Arrival, i);
        const Event *events = summary_part(arrival->summary, PART_EVENTS);
        for (uint32_t j = 0; j < arrival->summary->counts[PART_EVENTS]; j++) {
            note_event(found, function, &events[j], arrival_taint(arrival, events[j].taint));
        }
    }
}

static void for_each_arrival(const Collection *all,
                             void (*visit)(const Collection *, FunctionId, const Arrival *))
{
    for (FunctionId id = 0; id < all->arrivals->len; id++) {
        const GArray *arrivals = all->arrivals->pdata[id];
        for (unsigned i = 0; arrivals && i < arrivals->len; i++) {
            visit(all, id, &g_array_index(arrivals, Arrival, i));
        }
    }
}

Solution *solution_new(const Program *program, const Rules *rules, const Matches *matches,
                       DiskCache *cache)
{
    uint32_t function_count = program_function_count(program);
    Solution *solution = g_new(Solution, 1);
    *solution = (Solution){trace_table_new(program), g_array_new(false, false, sizeof(SinkMatch)),
                           g_new0(FunctionTaint, function_count), function_count};

    g_autoptr(TaintProgram) shared = taint_program_new(program, rules, matches);
    g_autoptr(SummaryCache) summaries = summary_cache_new(shared, cache);
    SummaryTable *table = summary_table_new(shared, summaries, solution->functions);
    g_autoptr(GPtrArray) arrivals = propagate(shared, table, solution);
    summary_table_free(table); /* what follows is the peak of memory */

    g_autofree FieldValidation *validations = g_new0(FieldValidation, program_field_count(program));
    Collection all = {shared, solution, arrivals, validations};
    parallel_for(function_count, collect_function, &all);
    for_each_arrival(&all, collect_validations);
    for_each_arrival(&all, collect_sinks);
    trace_table_sort_confluences(solution->trace);
    return solution;
}

void solution_free(Solution *solution)
{
    trace_table_free(solution->trace);
    g_array_unref(solution->hits);
    for (FunctionId id = 0; id < solution->function_count; id++) {
        g_free(solution->functions[id].ops);
        g_free(solution->functions[id].places);
        g_clear_pointer(&solution->functions[id].writes, g_array_unref);
    }
    g_free(solution->functions);
    g_free(solution);
}
