/* Intervals that come from other functions: callers, callees, and the writers of a field. */
#include <string.h>

#include "analyzers/dataflow/values/evaluate.h"

#define MAX_CALLERS 24
#define MAX_WRITERS 12
#define MAX_CALLEE_OPS 2000
#define MAX_CLEAN_CALLEE_OPS 24 /* of a function whose result is not input */
#define MAX_CALL_NESTING 8

/* Intervals on their way to being joined. */
typedef struct {
    bool is_set;
    Interval interval;
} IntervalUnion;

static void union_add(IntervalUnion *all, Interval interval)
{
    all->interval = all->is_set ? interval_join(all->interval, interval) : interval;
    all->is_set = true;
}

/* Only the values that are input were looked at, so the rest can be anything of the type. */
static Interval with_others(Interval interval, Number type)
{
    return interval_join(interval_fitted(interval, type), interval_of_type(type));
}

static Interval argument_interval(Frame *caller, const Call *call, uint32_t position,
                                  bool of_length)
{
    PlaceId place = program_call_argument(caller->terms->shared->program, call, position);
    const Term *argument = term_read_by(caller->terms, place, call->op);
    Position at = position_of(caller, call->op);
    return of_length ? interval_of_chosen_length(caller, term_length(caller->terms, argument), at)
                     : interval_at(caller, argument, at);
}

static Interval own_input(const Frame *frame, const Term *parameter, bool of_length)
{
    Interval interval = of_length ? interval_of_input((Number){64, NUMBER_UNSIGNED}, 0, false)
                                  : interval_of_leaf(frame, parameter);
    /* An offset that a framework hands to an entry point is large at worst, and does not wrap. */
    interval.up.reached = MIN(interval.up.reached, INT32_MAX / 2);
    interval.up.is_guess = interval.down.is_guess = false;
    return interval;
}

static bool passes_input(const Frame *frame, const Call *call, uint32_t position)
{
    const ValueProgram *shared = frame->terms->shared;
    PlaceId argument = program_call_argument(shared->program, call, position);
    const Function *caller = program_function(shared->program, call->caller);
    return (call->kind != CALL_GUESS || frame->evaluation->believes_doubted) &&
           frame_believes(frame, solution_input(shared->solution, call->caller, caller, argument));
}

Interval interval_of_parameter(Frame *frame, const Term *parameter, bool of_length)
{
    const TermGraph *terms = frame->terms;
    Number type = of_length ? (Number){64, NUMBER_UNSIGNED} : parameter->type;
    if (frame->call) {
        return interval_fitted(
            argument_interval(frame->caller, frame->call, parameter->number, of_length), type);
    }
    if (!frame_believes(frame, parameter->input)) {
        return interval_of_type(type);
    }
    if (matches_input(matches_in(terms->shared->matches, terms->id), parameter->place)) {
        return own_input(frame, parameter, of_length);
    }
    Calls calls = program_calls_to(terms->shared->program, terms->id);
    IntervalUnion all = {0};
    uint32_t count = 0;
    for (uint32_t i = 0; i < calls.count && count < MAX_CALLERS && frame_may_leave(frame); i++) {
        const Call *call = &calls.at[i];
        if (!passes_input(frame, call, parameter->number) ||
            (of_length && call->caller == terms->id)) {
            continue;
        }
        Frame caller = frame_of(frame->evaluation, call->caller);
        Interval given = argument_interval(&caller, call, parameter->number, of_length);
        given.up.via = given.up.via ? given.up.via : call;
        given.down.via = given.down.via ? given.down.via : call;
        union_add(&all, given);
        count++;
    }
    if (!all.is_set) {
        return of_length ? interval_of_type(type)
                         : interval_guessed(interval_of_leaf(frame, parameter));
    }
    bool is_complete = count == calls.count && !(terms->function->flags & FUNCTION_PUBLIC);
    return is_complete ? interval_fitted(all.interval, type) : with_others(all.interval, type);
}

/* ---- Results ---- */

static bool can_enter(const Frame *frame, const Call *call, uint32_t most_ops)
{
    if (!call || !frame_may_leave(frame) ||
        program_function(frame->terms->shared->program, call->callee)->ops.count > most_ops) {
        return false;
    }
    for (int nesting = 0; frame; frame = frame->caller) {
        if (frame->terms->id == call->callee || ++nesting > MAX_CALL_NESTING) {
            return false;
        }
    }
    return true;
}

/* The op that ends a block by returning, or NONE. */
static OpId return_of(const TermGraph *terms, BlockId block)
{
    Range ops = cfg_block(terms->cfg, block)->ops;
    OpId last = ops.first + ops.count - 1;
    return ops.count && terms_op(terms, last)->kind == OP_RETURN ? last : NONE;
}

/* What a return gives, or its `member` unless that is NULL. NULL if that is not known. */
static const Term *returned_term(TermGraph *terms, OpId op, const char *member)
{
    if (op == NONE || !terms_op(terms, op)->operand_count) {
        return term_make(terms, (Term){TERM_FAILURE}); /* as `?` leaves */
    }
    if (member && terms_op(terms, op)->operand_count > 1) {
        return g_ascii_isdigit(*member) ? term_operand(terms, op, *member - '0') : NULL;
    }
    const Term *whole = term_operand(terms, op, 0);
    return member && whole->kind != TERM_FAILURE ? term_constructed(terms, whole, member) : whole;
}

static bool join_results(Frame *frame, const Call *call, const char *member, Interval *out)
{
    Frame callee = frame_of_call(frame, call);
    const BlockOrder *order = callee.terms->cfg->order;
    IntervalUnion all = {0};
    bool is_known = true;
    for (uint32_t i = 0; i < order->count && is_known; i++) {
        OpId op = return_of(callee.terms, order->blocks[i]);
        const Term *term = returned_term(callee.terms, op, member);
        is_known = term != NULL;
        if (term && term->kind != TERM_FAILURE) {
            union_add(&all, interval_at(&callee, term, position_of(&callee, op)));
        }
    }
    frame_end(&callee);
    *out = all.interval;
    return is_known && all.is_set;
}

static void credit_end(IntervalEnd *end, const IntervalEnd *tested)
{
    if (end->stop < STOP_NUMBER && tested->stop >= STOP_NUMBER) {
        end->stop = STOP_UNKNOWN;
        end->guard = tested->guard;
    }
}

/* An unknown function of a number that was tested, such as `align_up(n)`, is taken to be as tame.
 */
static Interval interval_of_unknown_call(Frame *frame, const Term *call)
{
    TermGraph *terms = frame->terms;
    Interval result = interval_of_leaf(frame, call);
    IntervalUnion numbers = {0};
    const Op *op = terms_op(terms, call->op);
    if (!result.is_input || call->input->is_parsed || terms_rule(terms, call->op, RULE_SOURCE)) {
        return result;
    }
    for (unsigned i = 0; i < op->operand_count; i++) {
        const PlaceTaint *input = terms_input(terms, call_operand(terms->ir, op, i));
        if (!frame_believes(frame, input)) {
            continue;
        }
        const Term *operand = term_operand(terms, call->op, i);
        if (operand->type.flags & NUMBER_POINTER || operand->length) {
            return result;
        }
        union_add(&numbers, interval_at(frame, operand, position_of(frame, call->op)));
    }
    if (numbers.is_set) {
        credit_end(&result.up, &numbers.interval.up);
        credit_end(&result.down, &numbers.interval.down);
        result.nonzero = numbers.interval.nonzero;
        result.up.via = numbers.interval.up.via;
        result.up.is_guess |=
            numbers.interval.up.is_guess && !call->type.width && !call->input->width;
    }
    return result;
}

Interval interval_of_call(Frame *frame, const Term *call)
{
    TermGraph *terms = frame->terms;
    bool is_input = frame_believes(frame, call->input);
    bool is_modelled =
        terms_rule(terms, call->op, RULE_SOURCE) || terms_rule(terms, call->op, RULE_PROPAGATOR);
    const Call *callee = is_modelled ? NULL : terms_callee(terms, call->op);
    Interval result;
    if (can_enter(frame, callee, is_input ? MAX_CALLEE_OPS : MAX_CLEAN_CALLEE_OPS) &&
        join_results(frame, callee, NULL, &result)) {
        /* The callee's variables are marked for all of its callers at once. */
        result = is_input || interval_is_constant(&result) ? result : interval_doubted(result);
        result.is_input &= is_input;
        if (result.is_input || !is_input || result.up.guard.op != NONE) {
            return interval_fitted(result, call->type);
        }
    }
    return interval_of_unknown_call(frame, call);
}

/* ---- Out-parameters ---- */

static bool is_exit(const TermGraph *terms, BlockId block)
{
    const Block *record = cfg_block(terms->cfg, block);
    return !record->edges.count &&
           (!record->ops.count ||
            terms_op(terms, record->ops.first + record->ops.count - 1)->kind != OP_ABORT);
}

/* Whether an end was set by a test that only runs after `block`. */
static bool is_tested_after(const TermGraph *terms, const IntervalEnd *end, BlockId block)
{
    return end->guard.op != NONE &&
           (end->guard.function != terms->id ||
            cfg_dominates(terms->cfg, block, cfg_block_of(terms->cfg, end->guard.op)));
}

/* A test on any way out counts, because the others are taken to be failures:
 * `*out = n; if (n > MAX) return -1;`. */
static void credit_exits(Frame *callee, const Term *term, BlockId from, Interval *interval)
{
    const Cfg *cfg = callee->terms->cfg;
    for (uint32_t i = 0; facts_about(callee->terms, term_stripped(term)) && i < cfg->order->count;
         i++) {
        BlockId block = cfg->order->blocks[i];
        Range incoming = cfg->incoming[block];
        if (!is_exit(callee->terms, block) ||
            cfg->order->rpo_index[block] < cfg->order->rpo_index[from]) {
            continue;
        }
        for (uint32_t j = 0; j <= incoming.count; j++) {
            Position position = j < incoming.count
                                    ? position_of_way(&cfg->predecessors[incoming.first + j])
                                    : (Position){{block, NONE}, NONE};
            Interval there = interval_at(callee, term, position);
            if (is_tested_after(callee->terms, &there.up, from) && there.up.bound > 0) {
                credit_end(&interval->up, &there.up);
            }
            if (is_tested_after(callee->terms, &there.down, from)) {
                credit_end(&interval->down, &there.down);
            }
        }
    }
}

/* What a callee stores through its parameter `position`. */
static void join_stores(Frame *callee, uint32_t position, IntervalUnion *all)
{
    TermGraph *terms = callee->terms;
    PlaceId parameter = terms->function->places.first + position;
    for (uint32_t i = 0; i < terms->function->ops.count; i++) {
        OpId id = terms->function->ops.first + i;
        const Op *op = terms_op(terms, id);
        bool is_store = op->kind == OP_STORE && ir_operand(terms->ir, op, 0) == parameter;
        if (is_store || (op->kind == OP_COPY && op->result == parameter)) {
            const Term *stored = term_operand(terms, id, is_store);
            Interval interval = interval_at(callee, stored, position_of(callee, id));
            credit_exits(callee, stored, cfg_block_of(terms->cfg, id), &interval);
            union_add(all, interval);
        }
    }
}

Interval interval_of_written(Frame *frame, const Term *written)
{
    const Program *program = frame->terms->shared->program;
    const Call *call =
        frame_believes(frame, written->input) ? terms_callee(frame->terms, written->op) : NULL;
    IntervalUnion all = {0};
    if (!can_enter(frame, call, MAX_CALLEE_OPS)) {
        return interval_of_leaf(frame, written);
    }
    Frame callee = frame_of_call(frame, call);
    for (uint32_t i = 0; i < callee.terms->function->parameter_count; i++) {
        PlaceId place = program_call_argument(program, call, i);
        const Op *address = ssa_definition(frame->terms->ssa, place, call->op);
        if (place == written->place ||
            (address && address->kind == OP_ADDRESS &&
             ir_operand(frame->terms->ir, address, 0) == written->place)) {
            join_stores(&callee, i, &all);
        }
    }
    frame_end(&callee);
    return all.is_set && all.interval.is_input ? with_others(all.interval, written->type)
                                               : interval_of_leaf(frame, written);
}

/* ---- Fields ---- */

/* A field stands for all objects of its type, so a second one makes the path a guess. */
static void mark_stored(IntervalEnd *end)
{
    end->is_guess |= end->is_stored;
    end->is_stored = true;
    end->via = NULL;
}

static void join_writers(Frame *frame, const Term *member, IntervalUnion *all)
{
    const ValueProgram *shared = frame->terms->shared;
    const FieldWrites *writes = field_writes_of(shared, member->field);
    if (!writes->count) {
        return;
    }
    PathFunctions path = trace_table_functions(shared->solution->trace, member->input->step);
    for (uint32_t i = 0, count = 0; i < writes->count && count < MAX_WRITERS; i++) {
        FieldWrite write = writes->of_input[i];
        if (!frame_may_leave(frame) ||
            !(member->input->is_shared || path_visits(&path, write.function))) {
            continue;
        }
        Frame writer = frame_of(frame->evaluation, write.function);
        const Term *term = term_read_by(writer.terms, write.value, write.op);
        Interval interval = interval_at(&writer, term, position_of(&writer, write.op));
        credit_exits(&writer, term, cfg_block_of(writer.terms->cfg, write.op), &interval);
        mark_stored(&interval.up);
        mark_stored(&interval.down);
        union_add(all, interval);
        count++;
    }
}

static void credit_field_test(Frame *frame, const Term *member, FieldTestKind kind,
                              IntervalEnd *end)
{
    OpSite site = end->stop == STOP_UNKNOWN ? NO_SITE : field_test_elsewhere(frame, member, kind);
    if (site.op != NONE) {
        end->stop = STOP_UNKNOWN;
        end->guard = site;
    }
}

Interval interval_of_member(Frame *frame, const Term *member)
{
    Interval result = interval_of_leaf(frame, member);
    if (!result.is_input) {
        return result;
    }
    const Call *call = member->a && member->a->kind == TERM_CALL
                           ? terms_callee(frame->terms, member->a->op)
                           : NULL;
    IntervalUnion all = {0};
    if (!member->number && can_enter(frame, call, MAX_CALLEE_OPS)) {
        all.is_set = join_results(frame, call, member->name, &all.interval);
    }
    if (!all.is_set && member->field != NONE) {
        join_writers(frame, member, &all);
    }
    result = all.is_set ? with_others(all.interval, member->type) : result;
    result.is_input = true;
    if (member->field != NONE) {
        credit_field_test(frame, member, FIELD_LIMITED_ABOVE, &result.up);
        credit_field_test(frame, member,
                          result.down.reached > 0 ? FIELD_LIMITED_BELOW : FIELD_NONZERO,
                          &result.down);
    }
    return result;
}

/* ---- Verdicts ---- */

/* How well a way out of a helper agrees with what its caller found. */
typedef enum {
    AGREES_NEVER,
    AGREES_MAYBE,
    AGREES_SURELY, /* or does once the comparison that it returns is taken into account */
} Agreement;

static bool is_truth_value(TermGraph *terms, const Term *term)
{
    term = term_stripped(term);
    if (term->kind != TERM_PHI) {
        return term->kind == TERM_COMPARISON;
    }
    return !terms->cfg->order->is_loop_header[term->number] &&
           terms->ir->places.at[term->place].kind == PLACE_TEMPORARY;
}

static Agreement agreement_of(TermGraph *terms, const Term *returned, const Fact *fact,
                              bool is_wrapped)
{
    if (!fact->right || is_wrapped) { /* a pattern does not tell us which of Ok and Err it took */
        return is_wrapped && returned && returned->kind == TERM_FAILURE ? AGREES_NEVER
                                                                        : AGREES_SURELY;
    }
    if (!returned || fact->right->kind != TERM_CONSTANT) {
        return AGREES_MAYBE;
    }
    if (returned->kind == TERM_CONSTANT) {
        return relation_holds(fact->relation, returned->number, fact->right->number) ? AGREES_SURELY
                                                                                     : AGREES_NEVER;
    }
    return is_truth_value(terms, returned) ? AGREES_SURELY : AGREES_MAYBE;
}

static bool returns_wrapped(const TermGraph *terms)
{
    const char *type = ir_text(terms->ir, terms->function->returns);
    return strstr(type, "Result") || g_str_has_prefix(type, "Option");
}

/* The interval of `probe` on leaving by `block`, given the verdict. */
static Interval interval_at_exit(Frame *callee, const Term *probe, BlockId block, const Fact *fact)
{
    TermGraph *terms = callee->terms;
    Interval interval = interval_at(callee, probe, (Position){{block, NONE}, NONE});
    OpId op = return_of(terms, block);
    if (op == NONE || terms_op(terms, op)->operand_count != 1 || !fact->right ||
        fact->right->kind != TERM_CONSTANT || returns_wrapped(terms)) {
        return interval;
    }
    bool if_true = relation_holds(fact->relation, 1, fact->right->number);
    bool if_false = relation_holds(fact->relation, 0, fact->right->number);
    if (if_true == if_false && !if_false) {
        return interval;
    }
    /* `f(n) >= 0` is a test for success, which is zero. */
    g_autoptr(GArray) implied = g_array_new(false, false, sizeof(Fact));
    facts_of_truth(terms, ir_operand(terms->ir, terms_op(terms, op), 0), op,
                   if_false ? RELATION_EQUAL : RELATION_UNEQUAL, implied);
    for (unsigned i = 0; i < implied->len; i++) {
        interval_apply_fact(callee, probe, &g_array_index(implied, Fact, i), &interval);
    }
    return interval;
}

static Interval join_agreeing_exits(Frame *callee, const Term *probe, const Fact *fact)
{
    TermGraph *terms = callee->terms;
    const Term *tested = term_stripped(fact->left);
    IntervalUnion exits[AGREES_SURELY + 1] = {0};
    for (uint32_t i = 0; i < terms->cfg->order->count; i++) {
        BlockId block = terms->cfg->order->blocks[i];
        if (!is_exit(terms, block)) {
            continue;
        }
        const Term *returned = returned_term(terms, return_of(terms, block),
                                             tested->kind == TERM_MEMBER ? tested->name : NULL);
        Agreement agreement = agreement_of(terms, returned, fact, returns_wrapped(terms));
        if (agreement != AGREES_NEVER) {
            union_add(&exits[agreement], interval_at_exit(callee, probe, block, fact));
        }
    }
    if (!exits[AGREES_MAYBE].is_set) {
        return exits[AGREES_SURELY].is_set ? exits[AGREES_SURELY].interval : callee->assumption;
    }
    Interval result = exits[AGREES_MAYBE].interval;
    if (exits[AGREES_SURELY].is_set) { /* the others are taken to be errors */
        result = interval_join(result, exits[AGREES_SURELY].interval);
        credit_end(&result.up, &exits[AGREES_SURELY].interval.up);
        credit_end(&result.down, &exits[AGREES_SURELY].interval.down);
    } else {
        credit_exits(callee, probe, 0, &result);
    }
    return result;
}

Interval interval_allowed_by(Frame *frame, const Fact *fact, const Call *call, uint32_t position,
                             const Term *length)
{
    if (!can_enter(frame, call, MAX_CALLEE_OPS)) {
        return interval_unlimited();
    }
    Frame callee = frame_of_call(frame, call);
    TermGraph *terms = callee.terms;
    const Term *probe = term_at(terms, terms->function->places.first + position,
                                (CodePoint){0, terms->function->ops.first});
    if (length) {
        probe = term_make(terms, (Term){TERM_LENGTH, length->symbol, length->type, probe});
    }
    callee.assumed = probe;
    callee.assumption = interval_of_input(probe->type, probe->type.width ? 0 : 64, true);
    Interval allowed = facts_about(terms, probe) || fact->right
                           ? join_agreeing_exits(&callee, probe, fact)
                           : callee.assumption;
    frame_end(&callee);
    return interval_is_empty(&allowed) ? interval_unlimited() : allowed;
}
