#include "analyzers/dataflow/values/evaluate.h"

#include <string.h>

/* For one question, which then gives up. */
#define MAX_STEPS 40000

/* After so many it stays in its function. Doubted input makes no lead and is nearly everywhere, so
 * it is not followed far. */
#define MAX_LEAVING_STEPS 3000
#define MAX_DOUBTED_LEAVING_STEPS 200

#define MAX_DEPTH 120
#define MAX_LEAVING_DEPTH 60
#define MAX_COUNTER_DEPTH 4

typedef struct {
    const Term *term;
    uint64_t where; /* see memo_place() */
    Interval interval;
} MemoEntry;

/* For what holds of a term before any test. */
#define ANYWHERE UINT64_MAX

static guint memo_hash(const void *key)
{
    const MemoEntry *entry = key;
    return identity_mix(identity_mix(0, (uintptr_t)entry->term), entry->where);
}

static gboolean memo_equal(const void *left, const void *right)
{
    const MemoEntry *a = left;
    const MemoEntry *b = right;
    return a->term == b->term && a->where == b->where;
}

static GHashTable *memo_new(void)
{
    return g_hash_table_new_full(memo_hash, memo_equal, g_free, NULL);
}

static uint64_t memo_place(Position position)
{
    if (position.edge != NONE) {
        return 1ULL << 32 | position.edge;
    }
    return position.point.before == NONE ? 2ULL << 32 | position.point.block
                                         : position.point.before;
}

static MemoEntry *memo_add(Frame *frame, const Term *term, uint64_t where, Interval interval)
{
    MemoEntry *entry = g_new(MemoEntry, 1);
    *entry = (MemoEntry){term, where, interval};
    g_hash_table_add(frame->memo, entry);
    return entry;
}

ValueProgram *value_program_new(const Program *program, const Matches *matches,
                                const Solution *solution)
{
    ValueProgram *shared = g_new(ValueProgram, 1);
    uint32_t count = program_function_count(program);
    uint32_t field_count = program_field_count(program);
    *shared = (ValueProgram){program,
                             matches,
                             solution,
                             declaration_index_new(program),
                             g_new0(GArray *, count),
                             g_new0(FieldWrites *, field_count),
                             count,
                             field_count};
    return shared;
}

void value_program_free(ValueProgram *shared)
{
    for (FunctionId id = 0; id < shared->function_count; id++) {
        g_clear_pointer(&shared->field_tests[id], g_array_unref);
    }
    for (FieldId id = 0; id < shared->field_count; id++) {
        g_free(shared->field_writes[id]);
    }
    g_free(shared->field_tests);
    g_free(shared->field_writes);
    declaration_index_free(shared->declarations);
    g_free(shared);
}

Evaluation *evaluation_new(const ValueProgram *shared)
{
    Evaluation *evaluation = g_new(Evaluation, 1);
    *evaluation = (Evaluation){
        shared, g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)term_graph_free)};
    return evaluation;
}

void evaluation_free(Evaluation *evaluation)
{
    g_hash_table_unref(evaluation->functions);
    g_free(evaluation);
}

TermGraph *evaluation_terms(Evaluation *evaluation, FunctionId function)
{
    TermGraph *terms = g_hash_table_lookup(evaluation->functions, GUINT_TO_POINTER(function));
    if (!terms) {
        terms = term_graph_new(evaluation->shared, function);
        g_hash_table_insert(evaluation->functions, GUINT_TO_POINTER(function), terms);
    }
    return terms;
}

Frame frame_of(Evaluation *evaluation, FunctionId function)
{
    TermGraph *terms = evaluation_terms(evaluation, function);
    GHashTable **memo = &terms->memos[evaluation->believes_doubted];
    if (!*memo) {
        *memo = memo_new();
    }
    return (Frame){evaluation, terms, *memo};
}

Frame evaluation_begin(Evaluation *evaluation, FunctionId function, bool believes_doubted)
{
    evaluation->believes_doubted = believes_doubted;
    evaluation->steps = MAX_STEPS;
    evaluation->gave_up = false;
    return frame_of(evaluation, function);
}

Frame frame_of_call(Frame *caller, const Call *call)
{
    return (Frame){caller->evaluation, evaluation_terms(caller->evaluation, call->callee),
                   memo_new(), caller, call};
}

Frame frame_assuming(const Frame *frame, const Term *term, Interval assumption)
{
    return (Frame){frame->evaluation, frame->terms, memo_new(), frame->caller,
                   frame->call,       frame,        term,       assumption};
}

void frame_end(Frame *frame)
{
    g_hash_table_unref(frame->memo);
}

bool frame_may_leave(const Frame *frame)
{
    Evaluation *evaluation = frame->evaluation;
    int64_t most = evaluation->believes_doubted ? MAX_DOUBTED_LEAVING_STEPS : MAX_LEAVING_STEPS;
    bool may = MAX_STEPS - evaluation->steps < most && evaluation->depth < MAX_LEAVING_DEPTH;
    evaluation->kept_in |= !may && !evaluation->believes_doubted;
    return may;
}

bool frame_believes(const Frame *frame, const PlaceTaint *input)
{
    return input && (!input->doubts || frame->evaluation->believes_doubted);
}

static bool is_set_anywhere(const TermGraph *terms, const Term *member)
{
    return member->field != NONE && field_writes_of(terms->shared, member->field)->has_any;
}

static bool is_set_by_program(const TermGraph *terms, const Term *member)
{
    return member->field == NONE || is_set_anywhere(terms, member);
}

/* `recv(peer, words, sizeof words, 0); n = words[1];` */
static bool is_filled_by_source(const TermGraph *terms, const Term *element)
{
    PlaceId array = ir_operand(terms->ir, terms_op(terms, element->op), 0);
    SsaValue contents =
        ssa_value(terms->ssa, array, SSA_CONTENTS, ssa_point(terms->ssa, element->op));
    return contents.kind == SSA_CHANGED && terms_rule(terms, contents.at, RULE_SOURCE);
}

/* Whether a term is seen to be a number straight from the input. The solver takes whatever is
 * computed from input, or stored next to it, to be input too. */
static bool is_read_from_input(const TermGraph *terms, const Term *term)
{
    if (term->op != NONE && terms_rule(terms, term->op, RULE_SOURCE)) {
        return true;
    }
    if (term->kind == TERM_CALL && terms_callee(terms, term->op)) {
        return false; /* we have not been able to follow it */
    }
    /* `archive.file_count()` is of what the object already holds. */
    if (term->kind == TERM_CALL && terms_op(terms, term->op)->operand_count == 1 &&
        !term->type.width && !term->input->width && !term->input->is_parsed &&
        !terms->traits->is_low_level) {
        return false;
    }
    if (term->input->is_parsed || !terms->traits->is_low_level) {
        return true;
    }
    /* C builds its own containers, and a library its own trees, all of which seem to be input. */
    const Rule *source =
        trace_table_step(terms->shared->solution->trace, term->input->step)->source;
    if (!terms->traits->has_raw_pointers && source->subject != SUBJECT_PUBLIC) {
        return term->kind != TERM_PHI;
    }
    /* No format has a `size_t`: it is a position or a length in memory. */
    const char *type = term->place == NONE ? "" : terms_type_text(terms, term->place);
    if (g_str_has_suffix(type, "size_t") || g_str_has_suffix(type, "usize")) {
        return false;
    }
    const Term *base = term->a ? term_base(term->a) : NULL;
    bool is_number = term->type.width || term->input->width;
    switch (term->kind) {
    case TERM_ELEMENT:
        return term->input->width == 8 || term->type.width == 8 ||
               (base && base->kind == TERM_WRITTEN) || term->a->kind == TERM_CONVERSION ||
               (term->op != NONE && is_filled_by_source(terms, term));
    case TERM_MEMBER: /* not the header that a macro finds in front of a string */
        return is_number &&
               (source->subject != SUBJECT_PUBLIC || !is_set_by_program(terms, term)) &&
               (!base || base->kind != TERM_CALL || !terms->traits->has_raw_pointers ||
                terms_callee(terms, base->op));
    case TERM_CALL: /* GET_LE32(packet) */
        return term->type.width || (is_number && !terms->traits->has_raw_pointers) ||
               strpbrk(ir_text(terms->ir, terms_op(terms, term->op)->name), G_CSET_DIGITS);
    case TERM_WRITTEN: /* memcpy(&value, bytes, sizeof value) */
        return is_number || terms_rule(terms, term->op, RULE_PROPAGATOR);
    default:
        return is_number && term->kind != TERM_PHI;
    }
}

Interval interval_of_leaf(const Frame *frame, const Term *term)
{
    if (!frame_believes(frame, term->input)) {
        return interval_of_type(term->type);
    }
    /* Most signed results are counts and statuses. Raw bytes and parsed text have any sign. */
    bool is_raw = term->kind != TERM_CALL && term->kind != TERM_UNKNOWN && term->type.width > 8 &&
                  (!term->input->width || term->input->width >= term->type.width);
    bool may_be_negative = term->input->is_parsed || (is_raw && term->type.flags & NUMBER_SIGNED);
    Interval interval = interval_of_input(term->type, term->input->width, may_be_negative);
    return is_read_from_input(frame->terms, term) ? interval : interval_guessed(interval);
}

/* ---- Phis ---- */

/* Whether `term` is `phi` plus something, for a `symbol` of '+', or `phi` less something. */
static bool steps_from(Frame *frame, const Term *term, const Term *phi, char symbol, int depth)
{
    term = term_stripped(term);
    if (term == phi || depth == MAX_COUNTER_DEPTH) {
        return term == phi;
    }
    if (term->kind == TERM_ARITHMETIC) {
        return term->symbol == symbol && (term->b->kind != TERM_CONSTANT || term->b->number > 0) &&
               !(term->b->kind != TERM_CONSTANT && term->b->type.flags & NUMBER_SIGNED) &&
               steps_from(frame, term->a, phi, symbol, depth + 1);
    }
    const Cfg *cfg = frame->terms->cfg;
    if (term->kind != TERM_PHI || cfg->incoming[term->number].count > MAX_COUNTER_DEPTH) {
        return false;
    }
    for (uint32_t i = 0; i < cfg->incoming[term->number].count; i++) {
        const Predecessor *way = &cfg->predecessors[cfg->incoming[term->number].first + i];
        if (!steps_from(frame, term_phi_arm(frame->terms, term, way), phi, symbol, depth + 1)) {
            return false;
        }
    }
    return true;
}

/* One round of a loop, from any value at all, stands for every round. A value that only grows keeps
 * the lower end that it starts with. */
static Interval join_rounds(Frame *frame, const Term *phi, Interval first)
{
    const Cfg *cfg = frame->terms->cfg;
    Range incoming = cfg->incoming[phi->number];
    Interval any = interval_of_type(phi->type);
    Frame round = frame_assuming(frame, phi, interval_guessed(any));
    Interval result = first;
    for (uint32_t i = 0; i < incoming.count; i++) {
        const Predecessor *way = &cfg->predecessors[incoming.first + i];
        const Term *arm = term_phi_arm(frame->terms, phi, way);
        if (!cfg_goes_back(cfg, way->from, phi->number) || arm == phi) {
            continue;
        }
        Interval later =
            frame_may_leave(frame) ? interval_at(&round, arm, position_of_way(way)) : any;
        Interval joined = interval_join(result, later);
        if (steps_from(frame, arm, phi, '+', 0)) {
            joined.down = result.down;
        } else if (steps_from(frame, arm, phi, '-', 0)) {
            joined.up = result.up;
            joined.down.stop = STOP_UNKNOWN;
        }
        result = joined;
    }
    frame_end(&round);
    return result;
}

static Interval interval_of_phi(Frame *frame, const Term *phi)
{
    const Cfg *cfg = frame->terms->cfg;
    Range incoming = cfg->incoming[phi->number];
    Interval result = interval_of_leaf(frame, phi);
    bool is_first = true;
    for (uint32_t i = incoming.count; i-- > 0;) {
        const Predecessor *way = &cfg->predecessors[incoming.first + i];
        if (!cfg_goes_back(cfg, way->from, phi->number)) {
            Interval arm =
                interval_at(frame, term_phi_arm(frame->terms, phi, way), position_of_way(way));
            result = is_first ? arm : interval_join(result, arm);
            is_first = false;
        }
    }
    return cfg->order->is_loop_header[phi->number] ? join_rounds(frame, phi, result) : result;
}

/* ---- Terms ---- */

/* Whether the function compares a sum with one of its operands: `if (a + b < a)`. */
static bool is_tested_for_wrapping(Frame *frame, const Term *sum)
{
    const GPtrArray *facts = facts_about(frame->terms, sum);
    for (unsigned i = 0; facts && i < facts->len; i++) {
        const Fact *fact = facts->pdata[i];
        const Term *other = term_stripped(fact->left) == sum ? fact->right : fact->left;
        other = other ? term_stripped(other) : NULL;
        if (other && other->kind != TERM_CONSTANT &&
            (other == term_stripped(sum->a) || other == term_stripped(sum->b))) {
            return true;
        }
    }
    return false;
}

/* `if (a > MAX / b)`, or a helper that is asked about both. */
static bool are_tested_together(Frame *frame, const Term *product)
{
    const GPtrArray *left = facts_about(frame->terms, term_stripped(product->a));
    GPtrArray *right = (GPtrArray *)facts_about(frame->terms, term_stripped(product->b));
    for (unsigned i = 0; left && right && i < left->len; i++) {
        const Fact *fact = left->pdata[i];
        if (!term_is_limited_by(product, fact->left) && !term_is_limited_by(product, fact->right) &&
            g_ptr_array_find(right, fact, NULL)) {
            return true;
        }
    }
    return false;
}

/* Figures saturate at 64 bits, and an unknown addend counts as nothing. Both hide an overflow. */
static bool tips_over(const Interval *full, const Interval *other, const Term *term)
{
    int64_t neutral = term->symbol == '*';
    return full->is_input && full->up.stop == STOP_TYPE && !full->up.is_guess &&
           full->up.reached >= number_greatest(term->type) && other->up.bound > neutral;
}

Interval interval_of_operation(Frame *frame, const Term *term, Interval a, Interval b)
{
    if (term->kind == TERM_CONVERSION) {
        a.wraps = false;
        return interval_fitted(a, term->type);
    }
    Interval result = interval_fitted(interval_apply(term->symbol, a, b), term->type);
    if (number_is_integer(term->type) && (term->symbol == '+' || term->symbol == '*')) {
        result.wraps |= tips_over(&a, &b, term) || tips_over(&b, &a, term);
    }
    result.wraps = result.wraps && !is_tested_for_wrapping(frame, term) &&
                   !(term->symbol == '*' && are_tested_together(frame, term));
    return result;
}

static Interval interval_of_arithmetic(Frame *frame, const Term *term, Position position)
{
    Interval a = interval_at(frame, term->a, position);
    Interval b = term->b ? interval_at(frame, term->b, position) : a;
    OpSite guard = NO_SITE;
    if (term->symbol == '-' && term->b->kind != TERM_CONSTANT && (a.is_input || b.is_input) &&
        facts_about(frame->terms, term->a) &&
        prove_at_most(frame, term->b, 0, term->a, position, &guard)) {
        Interval difference = interval_apply('-', a, b);
        difference.down = (IntervalEnd){0, 0, STOP_UNKNOWN, .guard = guard};
        return interval_fitted(difference, term->type);
    }
    return interval_of_operation(frame, term, a, b);
}

static Interval interval_of_counter(Frame *frame, const Term *counter, Position position)
{
    Interval interval =
        interval_apply('-', interval_at(frame, counter->a->b, position), interval_of_constant(1));
    if (interval.up.stop == STOP_TYPE) {
        interval.up.stop = STOP_INPUT;
        interval.up.guard = (OpSite){frame->terms->id, counter->op};
    }
    interval.down = interval_at(frame, counter->a->a, position).down;
    return interval;
}

static Interval interval_of_length(const Term *length)
{
    Interval interval = interval_of_type(length->type);
    interval.down.bound =
        length->a->kind == TERM_CALL && length->a->symbol == SYMBOL_NONEMPTY ? -1 : 0;
    return interval;
}

static Interval compute_origin(Frame *frame, const Term *term)
{
    switch (term->kind) {
    case TERM_PHI:
        return interval_of_phi(frame, term);
    case TERM_PARAMETER:
        return interval_of_parameter(frame, term, false);
    case TERM_CALL:
        return interval_of_call(frame, term);
    case TERM_MEMBER:
        return interval_of_member(frame, term);
    case TERM_WRITTEN:
        return interval_of_written(frame, term);
    case TERM_LENGTH:
        return interval_of_length(term);
    case TERM_COMPARISON:
        return interval_of_type((Number){1, NUMBER_UNSIGNED});
    default:
        return interval_of_leaf(frame, term);
    }
}

/* What holds of a term wherever it is used. */
static Interval interval_of_origin(Frame *frame, const Term *term)
{
    MemoEntry *entry = g_hash_table_lookup(frame->memo, &(MemoEntry){term, ANYWHERE});
    if (!entry) {
        /* A cycle through calls or fields finds this, and adds nothing. */
        entry = memo_add(frame, term, ANYWHERE, interval_of_type(term->type));
        entry->interval = compute_origin(frame, term);
        entry->interval.wraps = false;
    }
    return entry->interval;
}

Interval interval_of_verdict(Frame *frame, const Fact *fact, const Call *call, uint32_t position,
                             const Term *length)
{
    Term key = {TERM_COMPARISON, .a = fact->left, .b = fact->right, .number = -1 - fact->relation};
    const Term *verdict = term_make(frame->terms, key);
    uint64_t where = (uint64_t)(length ? 4 + length->symbol : 3) << 32 | position;
    MemoEntry *entry = g_hash_table_lookup(frame->memo, &(MemoEntry){verdict, where});
    if (entry) {
        return entry->interval;
    }
    Interval allowed = interval_allowed_by(frame, fact, call, position, length);
    if (frame_may_leave(frame)) {
        memo_add(frame, verdict, where, allowed);
    }
    return allowed;
}

static const Interval *assumption_for(const Frame *frame, const Term *term)
{
    for (; frame; frame = frame->outer) {
        if (frame->assumed == term) {
            return &frame->assumption;
        }
    }
    return NULL;
}

static Interval interval_before_tests(Frame *frame, const Term *term, Position position)
{
    const Interval *assumption = assumption_for(frame, term);
    if (assumption) {
        return *assumption;
    }
    if (term->kind == TERM_ARITHMETIC || term->kind == TERM_CONVERSION) {
        return interval_of_arithmetic(frame, term, position);
    }
    if (term->kind == TERM_COUNTER) {
        return interval_of_counter(frame, term, position);
    }
    return interval_of_origin(frame, term);
}

Interval interval_at(Frame *frame, const Term *term, Position position)
{
    Evaluation *evaluation = frame->evaluation;
    if (term->kind == TERM_CONSTANT) {
        return interval_of_constant(term->number);
    }
    uint64_t where = memo_place(position);
    MemoEntry *entry = g_hash_table_lookup(frame->memo, &(MemoEntry){term, where});
    if (entry) {
        return entry->interval;
    }
    if (evaluation->steps-- <= 0 || evaluation->depth == MAX_DEPTH) {
        evaluation->gave_up = true;
        return interval_guessed(interval_of_leaf(frame, term));
    }
    entry = memo_add(frame, term, where, interval_of_type(term->type));
    evaluation->depth++;
    Interval interval = interval_before_tests(frame, term, position);
    interval = interval_refined(frame, term, interval, position);
    evaluation->depth--;
    if (!interval.is_input && !interval_is_constant(&interval)) {
        interval = interval_doubted(interval);
    }
    entry->interval = interval;
    return interval;
}

static Interval chosen_length_before_tests(Frame *frame, const Term *length)
{
    const Term *buffer = length->a;
    const Interval *assumption = assumption_for(frame, length);
    Interval interval = interval_of_length(length);
    if (assumption) {
        return *assumption;
    }
    if (buffer->kind == TERM_PARAMETER && length->symbol != SYMBOL_TEXT) {
        return interval_of_parameter(frame, buffer, true);
    }
    /* A list in a message that a library has decoded. */
    bool is_decoded = buffer->kind == TERM_MEMBER && buffer->input && !buffer->input->is_shared &&
                      !g_ascii_isdigit(*buffer->name) && !is_set_anywhere(frame->terms, buffer);
    bool is_chosen = length->symbol == SYMBOL_TEXT || is_decoded ||
                     (buffer->kind == TERM_CALL && buffer->symbol == SYMBOL_NONEMPTY);
    if (is_chosen && frame_believes(frame, term_base(buffer)->input)) {
        int64_t least = interval.down.bound;
        interval = interval_of_input(length->type, 32, false);
        interval.down.bound = interval.down.reached = least;
    }
    if (length->symbol == SYMBOL_TEXT && buffer->length && buffer->length->kind == TERM_CONSTANT) {
        interval.up.bound = interval.up.reached = buffer->length->number - 1;
    }
    return interval;
}

Interval interval_of_chosen_length(Frame *frame, const Term *length, Position position)
{
    bool is_rest = length->kind == TERM_ARITHMETIC && length->symbol == '-';
    if (is_rest && length->b->kind == TERM_CONSTANT) { /* of `data[4..]` */
        Interval rest = interval_apply('-', interval_of_chosen_length(frame, length->a, position),
                                       interval_of_constant(length->b->number));
        rest.down.bound = MIN(rest.down.bound, 0);
        rest.down.reached = MIN(rest.down.reached, 0);
        return interval_refined(frame, length, rest, position);
    }
    if (length->kind != TERM_LENGTH) {
        Interval interval = interval_at(frame, length, position);
        return interval_is_constant(&interval) ? interval : interval_doubted(interval);
    }
    frame->evaluation->depth++;
    Interval interval = chosen_length_before_tests(frame, length);
    frame->evaluation->depth--;
    return interval_refined(frame, length, interval, position);
}
