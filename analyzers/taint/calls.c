/* What a call does to the state: by its rules, else by the callee's summaries, else by default. */
#include <string.h>

#include "analyzers/taint/run.h"

#define MAX_CERTAIN_TARGETS 4 /* of a dispatch; with more, any one of them is a guess */
#define MAX_TARGETS 32
#define MAX_RELAYS 5 /* calls that one member of an object is handed down through */

static PlaceId operand_at(const Run *run, unsigned position)
{
    return call_operand(run->facts, run->op, position);
}

static bool selects(const Run *run, const Positions *positions, unsigned position)
{
    return call_selects(run->facts, run->op, positions, position);
}

/* The op that made the closure which `place` holds, or NULL. */
static const Op *closure_in(const Run *run, PlaceId place)
{
    const Op *op = plan_definition(run->plan, place, run->op);
    if (op && op->kind == OP_COPY) {
        op = plan_definition(run->plan, facts_operand(run->facts, op, 0), op);
    }
    return op && op->kind == OP_CLOSURE && op->result != NONE ? op : NULL;
}

/* A closure's body stands ahead of the call that feeds it, so the next sweep delivers this. */
static void feed_closure(Run *run, const Op *closure, Taint taint)
{
    Cell cell = plan_slot(run->plan, closure->result)->cell;
    const Entry *given = state_find(run->closures, cell);
    if (closure->operand_count > 1 &&
        taint_danger(&taint) > (given ? taint_danger(&given->taint) : 0)) {
        state_put(run->closures, &(Entry){cell, taint, NONE});
        run->again = true;
    }
}

/* The width that a name promises: `read_u16`, `Uint16`, `u16::from_le_bytes`. */
static Number number_of_callee(const Run *run)
{
    const char *name = facts_text(run->facts, run->op->name);
    if (g_str_has_suffix(name, "16") && !strstr(name, "tf")) {
        return (Number){16, 0};
    }
    const Place *callee = plan_place(run->plan, run_operand(run, 0));
    return callee->flags & PLACE_PATH
               ? number_of_type(facts_text(run->facts, plan_place(run->plan, callee->parent)->name))
               : (Number){0};
}

/* What an unknown function makes of operand `position`. Members stay members, as in a wrapper. */
static void add_derived(Run *run, unsigned position, Value *result)
{
    Value value;
    value_read(run, operand_at(run, position), &value);
    for (unsigned i = 0; i < value.count; i++) {
        Entry part = value.parts[i];
        if (!part.cell && !part.taint.is_number) {
            uint64_t call = (uint64_t)run->op->name << 32 | run_operand(run, 1);
            part.taint.identity = identity_mix(part.taint.identity, call);
            part.taint.width = 0;
            taint_forget_bounds(run, &part.taint);
        }
        if (!part.cell) {
            part.taint.safe |= run_fixed_host(run, position);
            taint_fit(run, &part.taint, number_of_callee(run));
        }
        value_add(result, part.cell, part.taint, part.field);
    }
}

static void add_doubt(Value *value)
{
    for (unsigned i = 0; i < value->count; i++) {
        value->parts[i].taint.doubts |= DOUBT_GUESSED;
    }
}

static void add_all(Value *value, const Value *other)
{
    for (unsigned i = 0; i < other->count; i++) {
        value_add(value, other->parts[i].cell, other->parts[i].taint, other->parts[i].field);
    }
}

static bool has_object(const Run *run)
{
    PlaceId receiver = operand_at(run, 0);
    if (receiver == NONE || place_is_literal(run->facts, receiver)) {
        return false;
    }
    PlaceId root = facts_place_root(run->facts, receiver);
    return plan_place(run->plan, root)->kind != PLACE_GLOBAL ||
           plan_slot(run->plan, root)->field != NONE;
}

/* Gives closures among the operands what the call holds, and takes what they return. */
static void exchange_with_closures(Run *run, Value *result)
{
    Taint given = value_whole(result);
    for (unsigned i = 0; i < run->op->operand_count; i++) {
        const Op *closure = closure_in(run, run_operand(run, i));
        if (closure) {
            feed_closure(run, closure, given);
            if (i == 0) {
                result->count = 0;
            }
            Value returned;
            value_read(run, facts_operand(run->facts, closure, 0), &returned);
            add_all(result, &returned);
        }
    }
}

static void apply_default(Run *run, Value *result)
{
    Value arguments;
    arguments.count = 0;
    for (unsigned i = 1; i < run->op->operand_count; i++) {
        add_derived(run, i, &arguments);
    }
    /* store.find(key) gives what the store holds more often than anything of the key. */
    if (has_object(run)) {
        add_doubt(&arguments);
    }
    add_derived(run, 0, result);
    add_all(result, &arguments);
    exchange_with_closures(run, result);
}

/* ---- Rules ---- */

static void deliver(Run *run, const Rule *rule, const Value *value, Value *result)
{
    for (unsigned i = 0; i < run->op->operand_count; i++) {
        if (!selects(run, &rule->to, i)) {
            continue;
        }
        const Op *closure = closure_in(run, operand_at(run, i));
        if (closure) {
            feed_closure(run, closure, value_whole(value));
        } else {
            value_store(run, operand_at(run, i), value, rule->replaces);
        }
    }
    if (rule->to.result) {
        add_all(result, value);
    }
}

static void apply_source(Run *run, const Rule *rule, Value *result)
{
    if (run_is_seeded(run)) {
        return;
    }
    Taint taint = run_source(run, rule, run_operand(run, 0), run->op->span.start);
    taint_fit(run, &taint, number_of_callee(run));
    Value value;
    value.count = 0;
    value_add(&value, 0, taint, NONE);
    deliver(run, rule, &value, result);
}

static void apply_propagator(Run *run, const Rule *rule, Value *result)
{
    Value value;
    value.count = 0;
    for (unsigned i = 0; i < run->op->operand_count; i++) {
        if (selects(run, &rule->at, i)) {
            add_derived(run, i, &value);
        }
    }
    deliver(run, rule, &value, result);
}

/* Rules that look at the operands as they are before the call. */
static void inspect_operands(Run *run, const Rule *rule)
{
    for (unsigned i = 0; i < run->op->operand_count; i++) {
        if (!selects(run, &rule->at, i)) {
            continue;
        }
        if (rule->kind == RULE_SINK) {
            sink_check(run, rule, operand_at(run, i));
        } else {
            check_assure(run, operand_at(run, i), 0, (Assurance){rule->classes});
        }
    }
}

static void qualify_result(const Run *run, const Rule *rule, Value *result)
{
    ClassSet text = run->solver->text_classes;
    for (unsigned i = 0; i < result->count; i++) {
        Taint *taint = &result->parts[i].taint;
        if (rule->kind == RULE_CHECK) {
            taint->checked |= rule->classes;
            continue;
        }
        taint->safe |= rule->classes;
        /* What is safe as any text but as no number has been parsed into one, of either sign. */
        if (rule->classes == text && !taint->is_number) {
            taint->is_number = true;
            taint->limits = 0;
        }
    }
}

/* ---- The project's own functions ---- */

static void apply_output(Run *run, const Call *call, uint32_t root, const Value *output,
                         Value *result)
{
    PlaceId argument = root ? program_call_argument(run->solver->program, call, root - 1) : NONE;
    bool constructs =
        program_function(run->solver->program, call->callee)->flags & FUNCTION_CONSTRUCTOR;
    if (root == 0 || (root == 1 && argument == NONE && constructs)) {
        add_all(result, output);
    } else {
        value_store(run, argument, output, false);
    }
}

/* The callee may have been run for a more dangerous argument than this caller's. */
static void inherit_safety(Taint *taint, const Taint *given)
{
    taint->safe |= given->safe;
    taint->doubts |= given->doubts;
    taint->stores = MAX(taint->stores, given->stores);
    if (given->is_number || !taint->is_number) {
        taint_assure(taint, (Assurance){given->checked, given->limits & ~LIMIT_LOWER});
    }
    if (given->is_number && given->width && taint->identity == SEED_IDENTITY) {
        taint->width = given->width;
    }
}

/* `given` is what the caller passed, if the context is a seeded one. */
static Taint taint_on_return(Run *run, const Call *call, Taint taint, const Taint *given)
{
    Step step = {.previous = given ? given->step : taint.step,
                 .inner = given ? taint.step : 0,
                 .function = run->plan->id,
                 .offset = run->op->span.start,
                 .subject = call->callee,
                 .kind = STEP_RESULT};
    taint.step = trail_add(run->solver->solution->trail, step);
    if (given) {
        inherit_safety(&taint, given);
        taint.identity = taint.identity == SEED_IDENTITY
                             ? given->identity
                             : identity_mix(given->identity, taint.identity);
    } else {
        /* A getter gives the same value twice; a reader does not. */
        taint.identity =
            identity_mix(taint.identity, taint.stores ? run_operand(run, 0) : step.offset);
    }
    return taint;
}

static void apply_summary(Run *run, const Call *call, const State *summary, const Taint *given,
                          uint8_t doubts, Value *result)
{
    Value output;
    output.count = 0;
    for (uint32_t i = 0; i < summary->count; i++) {
        Entry entry = summary->at[i];
        uint32_t root = cell_root(entry.cell);
        if (entry.taint.step) {
            entry.taint = taint_on_return(run, call, entry.taint, given);
            entry.taint.doubts |= doubts;
        }
        value_add(&output, cell_below(entry.cell, cell_of_root(root)), entry.taint, entry.field);
        if (i + 1 == summary->count || cell_root(summary->at[i + 1].cell) != root) {
            apply_output(run, call, root, &output, result);
            output.count = 0;
        }
    }
}

/* A helper's tests count when its verdict is examined, or when it can refuse to return. */
static void apply_tests(Run *run, const Context *callee, PlaceId argument, Cell path)
{
    const Plan *plan = run->solver->visits[callee->function].plan;
    bool is_heeded = (plan && plan->aborts) ||
                     (run->op->result != NONE && plan_slot(run->plan, run->op->result)->tested);
    for (unsigned i = 0; is_heeded && i < callee->tests->len; i++) {
        Test test = g_array_index(callee->tests, Test, i);
        check_assure(run, argument, cell_extend(path, test.path), test.assurance);
    }
}

/* A callee is given one part at a time, so the whole must answer for its members' checks. */
static Taint taint_with_members(const Value *value, const Entry *whole)
{
    Taint taint = whole->taint;
    for (unsigned i = 0; i < value->count; i++) {
        const Entry *member = &value->parts[i];
        if (member != whole && cell_contains(whole->cell, member->cell) && member->taint.step) {
            taint_assure(&taint, (Assurance){member->taint.checked, member->taint.limits});
        }
    }
    return taint;
}

/* Whether a member is left for the callee to find in the shared field. A program's central struct
 * would otherwise take each of its members into every function. */
static bool is_left_to_field(const Run *run, PlaceId argument, const Entry *part)
{
    if (!part->cell) {
        return false;
    }
    bool is_deep = cell_depth(part->cell) > 1;
    if (run->context->relays >= MAX_RELAYS) {
        return true;
    }
    if (!plan_escapes(run->plan, plan_slot(run->plan, argument)->cell)) {
        return is_deep && part->taint.stores;
    }
    bool is_declared = part->field != NONE || language_is_c(run->facts->language);
    return part->taint.stores || (is_declared && (part->written || is_deep));
}

static void pass_argument(Run *run, const Call *call, uint32_t parameter, PlaceId argument,
                          uint8_t doubts, Value *result)
{
    Value value;
    value_read(run, argument, &value);
    for (unsigned i = 0; i < value.count; i++) {
        const Entry *part = &value.parts[i];
        if (!part->taint.step || is_left_to_field(run, argument, part)) {
            continue;
        }
        Entry seed = {cell_extend(cell_of_root(parameter), part->cell),
                      taint_with_members(&value, part), part->field};
        seed.taint.doubts |= doubts;
        const Context *callee = solver_enter(run, call->callee, seed);
        if (callee && callee->summary->count) {
            seed.taint.step = run_step(run, STEP_ARGUMENT, call->callee, seed.taint.step);
            apply_summary(run, call, callee->summary, &seed.taint, 0, result);
        }
        if (callee && callee->tests) {
            apply_tests(run, callee, argument, part->cell);
        }
    }
}

static void pass_further_arguments(Run *run, const Call *call, uint32_t parameter, PlaceId first,
                                   uint8_t doubts, Value *result)
{
    for (unsigned i = run->op->operand_count; i-- > 1 && run_operand(run, i) != first;) {
        pass_argument(run, call, parameter, run_operand(run, i), doubts, result);
    }
}

static void follow(Run *run, const Call *call, uint8_t doubts, Value *result)
{
    const Program *program = run->solver->program;
    const Function *callee = program_function(program, call->callee);
    const Facts *facts = program_facts(program, program_function_file(program, call->callee));
    for (uint32_t i = 0; i < callee->parameter_count; i++) {
        PlaceId argument = program_call_argument(program, call, i);
        pass_argument(run, call, i, argument, doubts, result);
        if (argument != NONE && facts->places.at[callee->places.first + i].flags & PLACE_VARIADIC) {
            pass_further_arguments(run, call, i, argument, doubts, result);
        }
    }
    const Context *own = run->solver->visits[call->callee].own;
    if (own && !run_is_seeded(run)) {
        apply_summary(run, call, own->summary, NULL, doubts, result);
    }
}

static bool can_follow(const Program *program, const Call *call)
{
    return call->kind != CALL_VALUE &&
           !(program_function(program, call->callee)->flags & (FUNCTION_NO_BODY | FUNCTION_TEST));
}

static void apply_callees(Run *run, Value *result)
{
    const Program *program = run->solver->program;
    Calls calls = program_calls_at(program, run->plan->id, run->op - run->facts->ops.at);
    bool is_known = false;
    for (uint32_t i = 0; i < MIN(calls.count, MAX_TARGETS); i++) {
        const Call *call = &calls.at[i];
        if (can_follow(program, call)) {
            bool is_guess = call->kind == CALL_GUESS ||
                            (call->kind == CALL_DISPATCH && calls.count > MAX_CERTAIN_TARGETS);
            follow(run, call, is_guess ? DOUBT_GUESSED : 0, result);
            is_known |= call->kind != CALL_GUESS;
        }
    }
    if (!is_known) {
        apply_default(run, result);
    }
}

void run_call(Run *run)
{
    if (run_operand(run, 0) == NONE) {
        return;
    }
    MatchList matches = plan_matches(run->plan, run->op);
    for (uint32_t i = 0; i < matches.count; i++) {
        if (matches.at[i].rule->kind == RULE_SINK) {
            inspect_operands(run, matches.at[i].rule);
        }
    }

    Value result;
    result.count = 0;
    bool is_modelled = false;
    for (uint32_t i = 0; i < matches.count; i++) {
        const Rule *rule = matches.at[i].rule;
        if (rule->kind == RULE_CHECK) {
            inspect_operands(run, rule);
        } else if (rule->kind == RULE_SOURCE) {
            apply_source(run, rule, &result);
        } else if (rule->kind == RULE_PROPAGATOR) {
            apply_propagator(run, rule, &result);
        }
        is_modelled |= rule->kind == RULE_SOURCE || rule->kind == RULE_PROPAGATOR;
    }
    if (!is_modelled) {
        apply_callees(run, &result);
    }
    for (uint32_t i = 0; i < matches.count; i++) {
        const Rule *rule = matches.at[i].rule;
        if (rule->kind == RULE_SANITISER || (rule->kind == RULE_CHECK && rule->at.result)) {
            qualify_result(run, rule, &result);
        }
    }
    value_assign(run, run->op->result, &result);
}
