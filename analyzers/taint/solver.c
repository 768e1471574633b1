#include "analyzers/taint/run.h"

/* Together these make the work linear in the code, whatever it is. Past them, flows are lost. */
#define MAX_RUNS 6             /* of one context */
#define MAX_CONTEXTS 24        /* of one function */
#define MAX_DOUBTED_CONTEXTS 3 /* the same, for input that can make no lead */
#define MAX_OPS 200000         /* in all the contexts of one function */
#define MAX_STORES 2           /* shared fields on one path; a doubted path may cross only one */
#define MAX_DEPTH 24           /* of calls followed on our own stack; deeper ones wait in a queue */

static void enqueue(Solver *solver, Context *context, bool is_doubted)
{
    GQueue *queue = is_doubted ? &solver->later : &solver->queue;
    if (context->runs < MAX_RUNS && context->queued != queue && context->queued != &solver->queue) {
        context->queued = queue;
        g_queue_push_tail(queue, context);
    }
}

static Context *dequeue(Solver *solver)
{
    while (solver->queue.length || solver->later.length) {
        GQueue *queue = solver->queue.length ? &solver->queue : &solver->later;
        Context *context = g_queue_pop_head(queue);
        if (context->queued == queue) {
            context->queued = NULL;
            return context;
        }
    }
    return NULL;
}

static Context *context_new(FunctionId function, Entry seed)
{
    Context *context = g_new(Context, 1);
    *context = (Context){function, seed, state_new()};
    return context;
}

static void context_free_list(Context *context)
{
    while (context) {
        Context *next = context->next;
        state_free(context->summary);
        g_clear_pointer(&context->tests, g_array_unref);
        g_clear_pointer(&context->waiting, g_ptr_array_unref);
        g_free(context);
        context = next;
    }
}

static bool can_run(const Function *function)
{
    return !(function->flags & (FUNCTION_TEST | FUNCTION_NO_BODY)) && function->blocks.count &&
           function->ops.count && function->places.count < CELL_MAX_ROOT;
}

static Reach *reach_of(const Solver *solver, FunctionId function)
{
    void **reach = &solver->solution->reach->pdata[function];
    if (!*reach) {
        *reach = g_new0(Reach, program_function(solver->program, function)->ops.count);
    }
    return *reach;
}

/* Has a function run, or run again, for the input that it reads itself. `call` is where that comes
 * from, or NONE. */
static void wake(Solver *solver, FunctionId id, OpId call, bool is_doubted)
{
    const Function *function = program_function(solver->program, id);
    Visit *visit = &solver->visits[id];
    if (!can_run(function)) {
        return;
    }
    if (!visit->own) {
        visit->own = context_new(id, (Entry){0});
    }
    if (call != NONE) {
        reach_of(solver, id)[call - function->ops.first].brings_input = true;
    }
    enqueue(solver, visit->own, is_doubted);
}

static bool is_all_doubted(const State *summary)
{
    for (uint32_t i = 0; i < summary->count; i++) {
        if (summary->at[i].taint.step && !summary->at[i].taint.doubts) {
            return false;
        }
    }
    return true;
}

static void wake_dependents(Solver *solver, const Context *context)
{
    bool is_doubted = is_all_doubted(context->summary);
    for (unsigned i = 0; context->waiting && i < context->waiting->len; i++) {
        enqueue(solver, context->waiting->pdata[i], is_doubted);
    }
    Calls calls = context->seed.taint.step ? (Calls){0}
                                           : program_calls_to(solver->program, context->function);
    for (uint32_t i = 0; i < calls.count; i++) {
        const Call *call = &calls.at[i];
        if (call->kind != CALL_VALUE) {
            wake(solver, call->caller, call->op, is_doubted || call->kind == CALL_GUESS);
        }
    }
}

static void run_now(Solver *solver, Context *context)
{
    FunctionId id = context->function;
    Visit *visit = &solver->visits[id];
    if (!visit->plan) {
        visit->plan = plan_new(solver->program, solver->matches, solver->unions, id);
    }
    context->runs++;
    solver->depth++;
    bool grew = run_context(solver, context, visit->plan, reach_of(solver, id));
    solver->depth--;
    if (grew) {
        wake_dependents(solver, context);
    }
}

/* Whether a run for `seed` serves for `other` too. Doubted input is not worth telling apart. */
static bool seed_covers(const Entry *seed, const Entry *other)
{
    return seed->cell == other->cell &&
           (taint_covers(&seed->taint, &other->taint) ||
            (other->taint.doubts && seed->taint.doubts == other->taint.doubts));
}

static Context *add_seeded(Solver *solver, FunctionId id, Entry seed)
{
    Visit *visit = &solver->visits[id];
    const Function *function = program_function(solver->program, id);
    if (!can_run(function)) {
        return NULL;
    }
    uint32_t limit = CLAMP(MAX_OPS / function->ops.count, 2, MAX_CONTEXTS);
    if (visit->seeded_count >= (seed.taint.doubts ? MIN(limit, MAX_DOUBTED_CONTEXTS) : limit)) {
        return NULL;
    }
    Step step = {.previous = seed.taint.step,
                 .function = id,
                 .offset = function->name_offset,
                 .subject = function->places.first + cell_root(seed.cell),
                 .kind = STEP_PARAMETER};
    seed.taint.step = trail_add(solver->solution->trail, step);
    seed.taint.identity = SEED_IDENTITY;
    Context *context = context_new(id, seed);
    context->next = visit->seeded;
    visit->seeded = context;
    visit->seeded_count++;
    if (solver->depth < MAX_DEPTH) {
        run_now(solver, context);
    } else {
        enqueue(solver, context, seed.taint.doubts);
    }
    return context;
}

const Context *solver_enter(Run *run, FunctionId callee, Entry seed)
{
    Context *context = run->solver->visits[callee].seeded;
    while (context && !seed_covers(&context->seed, &seed)) {
        context = context->next;
    }
    if (!context) {
        context = add_seeded(run->solver, callee, seed);
    }
    if (context && !context->waiting) {
        context->waiting = g_ptr_array_new();
    }
    GPtrArray *waiting = context ? context->waiting : NULL;
    if (waiting && (!waiting->len || waiting->pdata[waiting->len - 1] != run->context)) {
        g_ptr_array_add(waiting, run->context);
    }
    return context;
}

SharedField *solver_field(const Solver *solver, FieldId field)
{
    return &solver->fields[program_field_storage(solver->program, field)];
}

static void wake_readers(Solver *solver, FieldId storage, bool is_doubted)
{
    for (FieldId field = storage; field != NONE; field = solver->fields[field].next_name) {
        FieldUses uses = program_field_uses(solver->program, field);
        for (uint32_t i = 0; i < uses.count; i++) {
            if (!uses.at[i].write) {
                wake(solver, uses.at[i].function, NONE, is_doubted);
            }
        }
    }
}

void solver_publish(Run *run, FieldId field, Taint taint)
{
    SharedField *shared = solver_field(run->solver, field);
    if (taint.stores++ < (taint.doubts ? 1 : MAX_STORES) && taint_merge(&shared->taint, &taint)) {
        shared->taint.step = run_step(run, STEP_STORE, field, taint.step);
        wake_readers(run->solver, shared - run->solver->fields, taint.doubts);
    }
}

static SharedField *shared_fields_new(const Program *program)
{
    uint32_t count = program_field_count(program);
    SharedField *fields = g_new0(SharedField, count);
    for (FieldId field = 0; field < count; field++) {
        FieldId storage = program_field_storage(program, field);
        fields[field].next_name = storage == field ? NONE : fields[storage].next_name;
        if (storage != field) {
            fields[storage].next_name = field;
        }
    }
    return fields;
}

static GHashTable *union_names(const Program *program)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (FileId file = 0; file < source_tree_count(program_tree(program)); file++) {
        const Facts *facts = program_facts(program, file);
        for (uint32_t i = 0; facts && i < facts->definitions.count; i++) {
            const Definition *type = &facts->definitions.at[i];
            if (type->kind == DEFINITION_TYPE &&
                g_str_equal(facts_text(facts, type->type), "union")) {
                g_hash_table_add(names, (char *)facts_text(facts, type->name));
            }
        }
    }
    return names;
}

static void find_syntax_rules(Solver *solver, const Rules *rules)
{
    for (LanguageId language = LANGUAGE_NONE + 1; language < LANGUAGE_COUNT; language++) {
        uint32_t bit = rule_language(language_name(language));
        for (Syntax syntax = 0; syntax < SYNTAX_COUNT; syntax++) {
            const Pattern *pattern = rules_find(rules, SUBJECT_SYNTAX, SYNTAX_NAMES[syntax]);
            while (pattern && !(pattern->rule->languages & bit)) {
                pattern = pattern->next;
            }
            solver->syntax_rules[language][syntax] = pattern ? pattern->rule : NULL;
        }
    }
}

static void wake_if_reading(Solver *solver, FunctionId id)
{
    MatchList matches = matches_in(solver->matches, id);
    for (uint32_t i = 0; i < matches.count; i++) {
        const Match *match = &matches.at[i];
        if (match->kind == MATCH_INPUT || match->rule->kind == RULE_SOURCE) {
            wake(solver, id, match->kind == MATCH_OP ? match->at : NONE, match->rule->weak);
        }
    }
}

static void solve(Solver *solver)
{
    for (FunctionId id = 0; id < program_function_count(solver->program); id++) {
        wake_if_reading(solver, id);
    }
    for (Context *context; (context = dequeue(solver));) {
        run_now(solver, context);
    }
    GArray *hits = solver->solution->hits;
    for (unsigned i = 0; i < hits->len; i++) {
        sink_settle(solver, &g_array_index(hits, Hit, i));
    }
}

Solution *solution_new(const Program *program, const Rules *rules, const Matches *matches)
{
    uint32_t function_count = program_function_count(program);
    Solution *solution = g_new(Solution, 1);
    *solution = (Solution){trail_new(program), g_array_new(false, false, sizeof(Hit)),
                           g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_set_size(solution->reach, (int)function_count);

    g_autoptr(GHashTable) unions = union_names(program);
    g_autofree Visit *visits = g_new0(Visit, function_count);
    g_autofree SharedField *fields = shared_fields_new(program);
    Solver solver = {program,          matches,          solution,        rules_text_classes(rules),
                     .unions = unions, .visits = visits, .fields = fields};
    find_syntax_rules(&solver, rules);
    solve(&solver);
    for (FunctionId id = 0; id < function_count; id++) {
        plan_free(visits[id].plan);
        context_free_list(visits[id].own);
        context_free_list(visits[id].seeded);
    }
    return solution;
}

void solution_free(Solution *solution)
{
    trail_free(solution->trail);
    g_array_unref(solution->hits);
    g_ptr_array_unref(solution->reach);
    g_free(solution);
}
