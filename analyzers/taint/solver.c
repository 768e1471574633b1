#include "analyzers/taint/run.h"

/* Together these make the work linear in the code, whatever it is. Past them, flows are lost. */
#define MAX_RUNS 8      /* of one context */
#define MAX_CONTEXTS 32 /* of one function; half as many if they are doubted */
#define MAX_OPS 200000  /* in all the contexts of one function */
#define MAX_STORES 3    /* shared fields on one path */
#define MAX_DEPTH 24    /* of calls followed on our own stack; deeper ones wait in the queue */

static void enqueue(Solver *solver, Context *context)
{
    if (!context->queued && context->runs < MAX_RUNS) {
        context->queued = true;
        g_queue_push_tail(&solver->queue, context);
    }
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

/* Has a function run, or run again, for the input that it reads itself. */
static void wake(Solver *solver, FunctionId function)
{
    Visit *visit = &solver->visits[function];
    if (!visit->own && can_run(program_function(solver->program, function))) {
        visit->own = context_new(function, (Entry){0});
    }
    if (visit->own) {
        enqueue(solver, visit->own);
    }
}

static void wake_dependents(Solver *solver, const Context *context)
{
    for (unsigned i = 0; context->waiting && i < context->waiting->len; i++) {
        enqueue(solver, context->waiting->pdata[i]);
    }
    if (!context->seed.taint.step) {
        Calls calls = program_calls_to(solver->program, context->function);
        for (uint32_t i = 0; i < calls.count; i++) {
            if (calls.at[i].kind != CALL_VALUE) {
                wake(solver, calls.at[i].caller);
            }
        }
    }
}

static void run_now(Solver *solver, Context *context)
{
    FunctionId id = context->function;
    Visit *visit = &solver->visits[id];
    GPtrArray *reach = solver->solution->reach;
    if (!visit->plan) {
        visit->plan = plan_new(solver->program, solver->matches, solver->unions, id);
        reach->pdata[id] = g_new0(Reach, visit->plan->function->ops.count);
    }
    context->runs++;
    solver->depth++;
    bool grew = run_context(solver, context, visit->plan, reach->pdata[id]);
    solver->depth--;
    if (grew) {
        wake_dependents(solver, context);
    }
}

static bool is_same_seed(const Entry *a, const Entry *b)
{
    const Taint *x = &a->taint;
    const Taint *y = &b->taint;
    return a->cell == b->cell && x->safe == y->safe && x->checked == y->checked &&
           x->limits == y->limits && x->width == y->width && x->doubts == y->doubts &&
           x->stores == y->stores && x->is_number == y->is_number;
}

static Context *add_seeded(Solver *solver, FunctionId id, Entry seed)
{
    Visit *visit = &solver->visits[id];
    const Function *function = program_function(solver->program, id);
    if (!can_run(function)) {
        return NULL;
    }
    uint32_t limit = CLAMP(MAX_OPS / function->ops.count, 2, MAX_CONTEXTS);
    if (visit->seeded_count >= (seed.taint.doubts ? limit / 2 : limit)) {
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
        enqueue(solver, context);
    }
    return context;
}

const Context *solver_enter(Run *run, FunctionId callee, Entry seed)
{
    Context *context = run->solver->visits[callee].seeded;
    while (context && !is_same_seed(&context->seed, &seed)) {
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

static void wake_readers(Solver *solver, FieldId storage)
{
    for (FieldId field = storage; field != NONE; field = solver->fields[field].next_name) {
        FieldUses uses = program_field_uses(solver->program, field);
        for (uint32_t i = 0; i < uses.count; i++) {
            if (!uses.at[i].write) {
                wake(solver, uses.at[i].function);
            }
        }
    }
}

void solver_publish(Run *run, FieldId field, Taint taint)
{
    SharedField *shared = solver_field(run->solver, field);
    if (taint.stores++ < MAX_STORES && taint_merge(&shared->taint, &taint)) {
        shared->taint.step = run_step(run, STEP_STORE, field, taint.step);
        wake_readers(run->solver, shared - run->solver->fields);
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

static bool reads_input(MatchList matches)
{
    for (uint32_t i = 0; i < matches.count; i++) {
        if (matches.at[i].kind == MATCH_INPUT || matches.at[i].rule->kind == RULE_SOURCE) {
            return true;
        }
    }
    return false;
}

static void solve(Solver *solver)
{
    for (FunctionId id = 0; id < program_function_count(solver->program); id++) {
        if (reads_input(matches_in(solver->matches, id))) {
            wake(solver, id);
        }
    }
    for (Context *context; (context = g_queue_pop_head(&solver->queue));) {
        context->queued = false;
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
