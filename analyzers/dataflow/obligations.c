#include "analyzers/dataflow/obligations.h"

#include <string.h>

#include "analyzers/dataflow/values/allocations.h"

#define MAX_SHIFT 64
#define MAX_SUM_DEPTH 5
#define SMALL_OFFSET 4096 /* a buffer that we cannot see was likely made to hold so much */

/* ---- Words ---- */

static void quote_term(const Frame *frame, const Term *term, GString *out)
{
    g_string_append_c(out, '`');
    term_spell(frame->terms, term, out);
    g_string_append_c(out, '`');
}

static void append_site(const Frame *frame, const char *before, OpSite site, GString *out)
{
    if (site.op == NONE) {
        return;
    }
    const Program *program = frame->terms->shared->program;
    FileId file = program_function_file(program, site.function);
    const IrFile *ir = program_ir(program, file);
    uint32_t line = ir_line(ir, ir->ops.at[site.op].span.start);
    if (file == frame->terms->file) {
        g_string_append_printf(out, "%sline %u", before, line);
    } else {
        g_string_append_printf(out, "%s%s:%u", before,
                               source_tree_file(program_tree(program), file)->path, line);
    }
}

/* What input is seen to reach where that is known, else what is proved. */
static int64_t figure_of(const IntervalEnd *end)
{
    return end->stop == STOP_NUMBER ? end->reached : end->bound;
}

void interval_explain(const Frame *frame, const Term *term, const Interval *interval, GString *out)
{
    int64_t low = -figure_of(&interval->down);
    int64_t high = figure_of(&interval->up);
    OpSite guard = interval->up.guard.op == NONE ? interval->down.guard : interval->up.guard;
    quote_term(frame, term, out);
    if (interval->up.stop == STOP_INPUT) {
        g_string_append(out, " is limited only by other input");
        append_site(frame, ", at ", interval->up.guard, out);
        return;
    }
    if (interval->up.stop == STOP_UNKNOWN && interval->up.guard.op != NONE && high >= INT32_MAX) {
        append_site(frame, " is limited at ", interval->up.guard, out);
        return;
    }
    if (high == INT64_MAX) {
        g_string_append(out, interval->up.stop == STOP_TYPE ? " has no upper limit"
                                                            : " has no limit that we can tell");
        return;
    }
    if (low == -INT64_MAX) {
        g_string_append_printf(out, " is at most %" G_GINT64_FORMAT, high);
    } else {
        g_string_append_printf(out, " is in [%" G_GINT64_FORMAT ", %" G_GINT64_FORMAT "]", low,
                               high);
    }
    append_site(frame, " by ", guard, out);
}

static void explain_capacity(const Frame *frame, const Obligation *obligation, const Term *capacity,
                             GString *out)
{
    if (!obligation->buffer) {
        return;
    }
    g_autoptr(GString) name = g_string_new(NULL);
    quote_term(frame, obligation->buffer, name);
    const char *buffer = g_str_equal(name->str, "`...`") ? "the buffer" : name->str;
    if (!capacity || capacity->kind == TERM_LENGTH) {
        g_string_append_printf(out, "; the length of %s is not known", buffer);
    } else if (capacity->kind == TERM_CONSTANT) {
        g_string_append_printf(out, "; %s holds %" G_GINT64_FORMAT, buffer, capacity->number);
    } else {
        g_string_append_printf(out, "; %s holds ", buffer);
        quote_term(frame, capacity, out);
    }
}

/* ---- Bounds ---- */

static SinkAnswer failure_of(const Interval *interval)
{
    bool is_tested = interval->up.stop != STOP_TYPE;
    return is_tested ? SINK_VIOLATED : SINK_UNGUARDED;
}

/* The test says `i <= length` where `i < length` is needed. */
static bool is_off_by_one(Frame *frame, const Obligation *obligation, const Term *capacity,
                          const Interval *interval, OpSite *guard)
{
    Position position = position_of(frame, obligation->op);
    if (!obligation->margin || !capacity || capacity->kind == TERM_CONSTANT ||
        !prove_at_most(frame, obligation->amount, 0, capacity, position, guard) ||
        guard->op == NONE || guard->op != interval->up.guard.op) {
        return false;
    }
    /* A second test, such as `i != length`, may close the gap. */
    const GPtrArray *facts = facts_about(frame->terms, capacity);
    for (unsigned i = 0; facts && i < facts->len; i++) {
        const Fact *fact = facts->pdata[i];
        if (fact->op != guard->op && fact->op < obligation->op && fact->right &&
            fact->right->kind != TERM_CONSTANT) {
            return false;
        }
    }
    return true;
}

static const Term *capacity_of(TermGraph *terms, const Obligation *obligation)
{
    if (obligation->capacity || !obligation->buffer) {
        return obligation->capacity;
    }
    return obligation->counts_bytes ? term_size(terms, obligation->buffer)
                                    : term_length(terms, obligation->buffer);
}

/* For an amount that is not proved to fit. */
static SinkAnswer answer_for_excess(Frame *frame, const Obligation *obligation,
                                    const Term *capacity, const Interval *interval, GString *reason)
{
    Position position = position_of(frame, obligation->op);
    int64_t most = capacity ? interval_at(frame, capacity, position).up.bound : INT64_MAX;
    OpSite site = NO_SITE;
    if (most < INT32_MAX && end_passes(&interval->up, most - obligation->margin)) {
        return failure_of(interval);
    }
    if (is_off_by_one(frame, obligation, capacity, interval, &site)) {
        append_site(frame, "; it may equal that length by ", site, reason);
        return SINK_VIOLATED;
    }
    int64_t harmless = ((int64_t)1 << obligation->harmless_bits) - 1;
    if (interval->up.stop != STOP_TYPE || interval->up.reached <= harmless ||
        (capacity && capacity->kind == TERM_CONSTANT)) {
        return SINK_UNPROVED;
    }
    if (obligation->buffer) {
        site = buffer_made_for(frame, obligation->buffer, obligation->amount, obligation->op);
    }
    append_site(frame, "; it seems to be sized for this at ", site, reason);
    return site.op == NONE ? SINK_UNGUARDED : SINK_UNPROVED;
}

/* `y * width + x`: a position in a buffer that was sized from the same numbers, somewhere. */
static bool is_product(const Term *term, int depth)
{
    term = term_stripped(term);
    if (term->kind != TERM_ARITHMETIC || depth == MAX_SUM_DEPTH) {
        return false;
    }
    return (term->symbol == '*' && term->b->kind != TERM_CONSTANT && term->b->kind != TERM_NAME) ||
           is_product(term->a, depth + 1) || is_product(term->b, depth + 1);
}

/* A global array whose length only its initialiser gives. */
static bool is_table(const Term *buffer)
{
    buffer = term_base(buffer);
    buffer = buffer->kind == TERM_ELEMENT ? term_base(buffer->a) : buffer; /* a row of one */
    return buffer->kind == TERM_NAME || (buffer->kind == TERM_MEMBER && !buffer->a);
}

/* `char name[length + 1]`, whose length we have only as text. */
static bool is_sized_at_run_time(const TermGraph *terms, const Term *buffer)
{
    buffer = term_base(buffer);
    if (!buffer->length || buffer->length->kind == TERM_CONSTANT || buffer->place == NONE) {
        return false;
    }
    const Place *array = &terms->ir->places.at[buffer->place];
    const char *bracket = strchr(ir_text(terms->ir, array->type), '[');
    return terms->traits->has_raw_pointers && array->kind == PLACE_LOCAL && bracket &&
           g_ascii_islower(bracket[1]) && !g_str_has_prefix(bracket + 1, "sizeof");
}

void judge_obligation(Frame *frame, const Obligation *obligation, Judgement *out)
{
    const Term *amount = obligation->amount;
    Position position = position_of(frame, obligation->op);
    const Term *capacity = capacity_of(frame->terms, obligation);
    Interval interval = amount->kind == TERM_LENGTH
                            ? interval_of_chosen_length(frame, amount, position)
                            : interval_at(frame, amount, position);
    GString *reason = g_string_truncate(out->reason, 0);
    interval_explain(frame, amount, &interval, reason);
    out->via = interval.up.via;
    out->is_guess = interval.up.is_guess;

    OpSite guard = NO_SITE;
    bool fits =
        capacity && prove_at_most(frame, amount, obligation->margin, capacity, position, &guard);
    if (fits && capacity->kind != TERM_CONSTANT) {
        quote_term(frame, amount, g_string_truncate(reason, 0));
        g_string_append(reason, obligation->margin ? " is below " : " is at most ");
        quote_term(frame, capacity, reason);
        append_site(frame, " by ", guard, reason);
    } else {
        explain_capacity(frame, obligation, capacity, reason);
    }
    if (!fits) {
        out->answer = answer_for_excess(frame, obligation, capacity, &interval, reason);
    } else {
        out->answer =
            interval.down.bound <= 0 || obligation->may_be_negative ? SINK_PROVED : SINK_UNPROVED;
    }
    if (out->answer >= SINK_UNPROVED && !obligation->may_be_negative && interval.is_input &&
        interval.down.stop != STOP_INPUT && end_passes(&interval.down, 0)) {
        g_string_append(reason, "; nothing keeps it from being negative");
        out->answer = SINK_VIOLATED;
        out->via = interval.down.via;
        out->is_guess = interval.down.is_guess;
    }
    bool is_blind = obligation->buffer && (!capacity || capacity->kind == TERM_LENGTH);
    if (is_blind && out->answer == SINK_VIOLATED && frame->terms->traits->has_raw_pointers) {
        out->is_guess |= interval.down.is_stored; /* a signed count of what is in memory */
    }
    out->is_guess |= obligation->buffer && is_sized_at_run_time(frame->terms, obligation->buffer);
    if (is_blind && out->answer == SINK_UNGUARDED) {
        out->is_guess |= buffer_comes_with(frame, obligation->buffer, amount) ||
                         is_product(amount, 0) ||
                         (frame->terms->traits->has_raw_pointers &&
                          (interval.up.reached <= SMALL_OFFSET || is_table(obligation->buffer)));
    }
    const Fact *wrapping = out->answer == SINK_UNGUARDED
                               ? wrapping_test(frame, term_stripped(amount), position)
                               : NULL;
    if (wrapping) {
        append_site(frame, "; what is tested can wrap around, at ",
                    (OpSite){frame->terms->id, wrapping->op}, reason);
        out->answer = SINK_VIOLATED;
    }
}

/* ---- Sinks ---- */

static void judge_divisor(Frame *frame, const SinkMatch *hit, Judgement *out)
{
    const Term *divisor = term_read_by(frame->terms, hit->place, hit->op);
    Interval interval = interval_at(frame, divisor, position_of(frame, hit->op));
    bool is_float = divisor->type.flags & NUMBER_FLOAT;
    quote_term(frame, divisor, out->reason);
    out->is_guess = interval.down.is_guess;
    out->via = interval.down.via;
    if (is_float || interval.nonzero || interval.down.bound < 0 || interval.up.bound < 0) {
        g_string_append(out->reason, is_float ? " is no integer" : " cannot be 0");
        out->answer = SINK_PROVED;
    } else if (interval.is_input && interval.down.stop != STOP_INPUT &&
               end_passes(&interval.down, -1)) {
        g_string_append(out->reason, " can be 0");
        out->answer = interval.down.guard.op == NONE ? SINK_UNGUARDED : SINK_VIOLATED;
    } else {
        g_string_append(out->reason, " is not known to reach 0");
        out->answer = SINK_UNPROVED;
    }
    append_site(frame, " by ", interval.down.guard, out->reason);
}

/* `*out++ = (uint8_t)word` takes a byte on purpose. */
static bool is_stored_as_element(const TermGraph *terms, OpId cast)
{
    OpId user = op_reading(terms->ir, terms->function, cast);
    return user != NONE && terms_op(terms, user)->kind == OP_STORE;
}

/* The result must fit its type. False if that type is not known. */
static bool judge_overflow(Frame *frame, const SinkMatch *hit, Judgement *out)
{
    const Term *result =
        terms_op(frame->terms, hit->op)->result == NONE ? NULL : term_result(frame->terms, hit->op);
    if (!result || !number_is_integer(result->type) ||
        (result->kind != TERM_ARITHMETIC && result->kind != TERM_CONVERSION)) {
        return false;
    }
    Position position = position_of(frame, hit->op);
    Interval a = interval_at(frame, result->a, position);
    Interval exact =
        result->b ? interval_apply(result->symbol, a, interval_at(frame, result->b, position)) : a;
    Interval actual = interval_at(frame, result, position);
    interval_explain(frame, result->b ? result : result->a, &exact, out->reason);
    g_string_append_printf(out->reason, "; the result has %u bits", result->type.width);
    out->via = exact.up.via;
    out->is_guess = exact.up.is_guess;
    /* Once a number has been kept, passed on or computed with, it is mostly narrowed on purpose. */
    if (hit->syntax == SYNTAX_NARROWING && !hit->taint.is_parsed) {
        out->is_guess |= exact.up.is_stored || exact.up.via ||
                         term_stripped(result)->kind == TERM_ARITHMETIC ||
                         is_stored_as_element(frame->terms, hit->op);
    }
    if (exact.up.bound <= MIN(number_greatest(result->type), INT64_MAX - 1) &&
        exact.down.bound <= -number_least(result->type)) {
        out->answer = SINK_PROVED;
    } else {
        out->answer = actual.wraps ? failure_of(&exact) : SINK_UNPROVED;
    }
    return true;
}

/* Judges an obligation, and keeps the worse of that answer and the one in `out`. */
static void judge_also(Frame *frame, const Obligation *obligation, Judgement *out)
{
    g_autoptr(GString) reason = g_string_new(NULL);
    Judgement other = {.reason = reason};
    judge_obligation(frame, obligation, &other);
    if (!out->reason->len || other.answer < out->answer) {
        *out = (Judgement){other.answer, g_string_assign(out->reason, reason->str), other.via,
                           other.is_guess};
    }
}

/* `buffer[from..to]` needs `from <= to <= length`. */
static void judge_slice(Frame *frame, Obligation obligation, Judgement *out)
{
    TermGraph *terms = frame->terms;
    const Op *op = terms_op(terms, obligation.op);
    PlaceId from = ir_operand(terms->ir, op, 1);
    PlaceId to = ir_operand(terms->ir, op, 2);
    if (to != NONE) {
        obligation.amount = term_read_by(terms, to, obligation.op);
        obligation.margin = op->flags & OP_INCLUSIVE ? 1 : 0;
        judge_also(frame, &obligation, out);
        obligation.capacity = obligation.amount;
        obligation.margin = 0;
    }
    if (terms_input(terms, from)) {
        obligation.amount = term_read_by(terms, from, obligation.op);
        judge_also(frame, &obligation, out);
    }
}

static bool has_buffer(const Rule *rule)
{
    return rule->buffer.numbered || rule->buffer.self || rule->buffer.last || rule->buffer.keywords;
}

static const Term *buffer_of_call(TermGraph *terms, const SinkMatch *hit)
{
    const Op *op = terms_op(terms, hit->op);
    for (unsigned i = 0; op->kind == OP_CALL && has_buffer(hit->rule) && i < op->operand_count;
         i++) {
        /* A wrapper has its own order of arguments. */
        if (hit->is_wrapped ? i > 0 && term_size(terms, term_operand(terms, hit->op, i))
                            : call_selects(terms->ir, op, &hit->rule->buffer, i)) {
            return term_operand(terms, hit->op, i);
        }
    }
    return NULL;
}

/* `strcpy(buffer, text)` needs room for the text and its zero. */
static void judge_text(Frame *frame, Obligation obligation, Judgement *out)
{
    TermGraph *terms = frame->terms;
    obligation.amount = term_make(
        terms,
        (Term){TERM_LENGTH, SYMBOL_TEXT, {64, NUMBER_UNSIGNED}, term_stripped(obligation.amount)});
    obligation.margin = 1;
    obligation.harmless_bits = 0;
    judge_also(frame, &obligation, out);
    /* What is appended or formatted shares the buffer with other text. */
    const Rule *copy = terms_rule(terms, obligation.op, RULE_PROPAGATOR);
    if (!copy || !copy->replaces || terms_op(terms, obligation.op)->operand_count != 3) {
        out->answer = MIN(out->answer, SINK_UNPROVED);
    }
}

static void judge_call(Frame *frame, const SinkMatch *hit, Obligation obligation, Judgement *out)
{
    TermGraph *terms = frame->terms;
    const Op *op = terms_op(terms, hit->op);
    obligation.buffer = buffer_of_call(terms, hit);
    obligation.counts_bytes = terms->traits->has_raw_pointers;
    obligation.may_be_negative = !terms->traits->is_low_level; /* which only throws */
    for (unsigned i = 0; i < op->operand_count; i++) {
        PlaceId place =
            op->kind == OP_CALL ? call_operand(terms->ir, op, i) : ir_operand(terms->ir, op, i);
        bool is_selected = op->kind == OP_CALL && !hit->is_wrapped && terms_input(terms, place) &&
                           call_selects(terms->ir, op, &hit->rule->at, i);
        if (place != hit->place && !is_selected) {
            continue;
        }
        obligation.amount = term_read_by(terms, place, hit->op);
        bool is_text = terms->traits->has_raw_pointers &&
                       (hit->rule->measures_text || obligation.amount->type.flags & NUMBER_POINTER);
        if (is_text && !number_is_integer(obligation.amount->type)) {
            judge_text(frame, obligation, out);
        } else {
            judge_also(frame, &obligation, out);
        }
    }
    out->is_guess |= hit->is_wrapped && !obligation.buffer &&
                     g_str_equal(hit->rule->bug_class->family, "bounds");
}

/* Where `a[i]` may look up a map, and `i` be the key that a loop is at, an index is believed only
 * if it is a number from the input and `a` is declared as a sequence. */
static bool may_be_key(TermGraph *terms, const SinkMatch *hit)
{
    PlaceId buffer = ir_operand(terms->ir, terms_op(terms, hit->op), 0);
    const char *type = buffer == NONE ? "" : terms_type_text(terms, buffer);
    bool is_sequence = hit->syntax == SYNTAX_SLICE || *type == '[' || g_str_equal(type, "string");
    return terms->traits->index_may_be_key && !terms->traits->has_raw_pointers &&
           (!is_sequence || (!hit->taint.is_parsed && !hit->taint.width));
}

static void judge_bound(Frame *frame, const SinkMatch *hit, Judgement *out)
{
    TermGraph *terms = frame->terms;
    Obligation obligation = {hit->op, term_read_by(terms, hit->place, hit->op),
                             .harmless_bits = hit->rule->bug_class->harmless_bits};
    switch (hit->syntax) {
    case SYNTAX_COUNT:
        judge_call(frame, hit, obligation, out);
        return;
    case SYNTAX_INDEX:
    case SYNTAX_INDEX_WRITE:
    case SYNTAX_POINTER_OFFSET:
    case SYNTAX_SLICE:
        obligation.buffer = term_operand(terms, hit->op, 0);
        obligation.margin = hit->syntax == SYNTAX_INDEX || hit->syntax == SYNTAX_INDEX_WRITE;
        /* A C table that a byte indexes nearly always has 256 entries. A vector seldom has. */
        obligation.harmless_bits *= terms->traits->has_raw_pointers;
        obligation.may_be_negative = terms->traits->has_negative_index;
        break;
    case SYNTAX_SHIFT:
        obligation.capacity = term_constant(
            terms, term_operand(terms, hit->op, 0)->type.width == 32 ? 32 : MAX_SHIFT);
        obligation.margin = 1;
        break;
    case SYNTAX_LOOP_BOUND:
    case SYNTAX_ASSERTION:
        obligation.may_be_negative = true;
        break;
    default:
        if (judge_overflow(frame, hit, out)) {
            return;
        }
    }
    if (hit->syntax == SYNTAX_SLICE) {
        judge_slice(frame, obligation, out);
    } else {
        judge_also(frame, &obligation, out);
    }
    out->is_guess |= obligation.buffer && out->answer == SINK_UNGUARDED && may_be_key(terms, hit);
}

void judge_sink(Evaluation *evaluation, const SinkMatch *hit, Judgement *out)
{
    *out = (Judgement){SINK_UNGUARDED, g_string_truncate(out->reason, 0)};
    evaluation->gave_up = evaluation->kept_in = false;
    if (hit->rule->need != NEED_VALIDATION) {
        Frame frame = evaluation_begin(evaluation, hit->function, hit->taint.doubts);
        (hit->rule->need == NEED_BOUND ? judge_bound : judge_divisor)(&frame, hit, out);
    }
    /* For a number, only a check of this very value counts; not one of a field that once held it.
     */
    bool counts =
        hit->rule->need == NEED_VALIDATION || hit->taint.checked & hit->rule->bug_class->bit;
    if (hit->checked && counts && out->answer == SINK_UNGUARDED) {
        g_string_assign(out->reason, "it passes a check on the way");
        out->answer = SINK_UNPROVED;
    }
}
