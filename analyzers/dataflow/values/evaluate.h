/* The interval of a term at a point, and proofs that one term is at most another.
 *
 * Everything is worked out on demand, backwards from the question: through definitions, through the
 * facts on the paths to the point, into callees, out to the callers that pass input, and to where a
 * field is written. */
#pragma once

#include "analyzers/dataflow/values/interval.h"
#include "analyzers/dataflow/values/terms.h"

/* What has been worked out so far. Answers depend on the order of the questions, so each file gets
 * its own. For one thread at a time. */
typedef struct {
    const ValueProgram *shared;
    GHashTable *functions; /* FunctionId to TermGraph */
    bool believes_doubted; /* weak and guessed input counts as input */
    int64_t steps;         /* left for this question */
    unsigned depth;
    bool gave_up; /* on this question */
    bool kept_in; /* it could not afford to follow certain input into another function */
} Evaluation;

/* One function as it runs: for all of its callers, or for one. */
typedef struct Frame {
    Evaluation *evaluation;
    TermGraph *terms;
    GHashTable *memo;
    struct Frame *caller; /* with `call`; or NULL */
    const Call *call;
    const struct Frame *outer; /* the same run, with one assumption less; or NULL */
    const Term *assumed;       /* has the interval `assumption` before any test; or NULL */
    Interval assumption;
} Frame;

/* A point, or the way out of its block by `edge`. */
typedef struct {
    CodePoint point;
    uint32_t edge; /* or NONE */
} Position;

/* ---- evaluate.c ---- */

/* The three must outlive the result. */
ValueProgram *value_program_new(const Program *program, const Matches *matches,
                                const Solution *solution);
void value_program_free(ValueProgram *shared);

Evaluation *evaluation_new(const ValueProgram *shared);
void evaluation_free(Evaluation *evaluation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Evaluation, evaluation_free)

/* Starts a question about a function, which must have a body. */
Frame evaluation_begin(Evaluation *evaluation, FunctionId function, bool believes_doubted);

TermGraph *evaluation_terms(Evaluation *evaluation, FunctionId function);

/* A function for all its callers, within the current question. */
Frame frame_of(Evaluation *evaluation, FunctionId function);

/* Frames with a memo of their own, for frame_end(). */
Frame frame_of_call(Frame *caller, const Call *call);
Frame frame_assuming(const Frame *frame, const Term *term, Interval assumption);
void frame_end(Frame *frame);

/* Whether the question can afford to look into another function. */
bool frame_may_leave(const Frame *frame);

static inline Position position_of(const Frame *frame, OpId op)
{
    return (Position){ssa_point(frame->terms->ssa, op), NONE};
}

static inline Position position_of_way(const Predecessor *way)
{
    return (Position){{way->from, NONE}, way->edge};
}

Interval interval_at(Frame *frame, const Term *term, Position position);

/* The same for the length of a buffer whose sender chooses it. Elsewhere a length is not input,
 * since what is in memory already is no threat to memory. */
Interval interval_of_chosen_length(Frame *frame, const Term *length, Position position);

/* For a term that is computed from nothing that we can follow. */
Interval interval_of_leaf(const Frame *frame, const Term *term);

/* The result of a term's operator or conversion, given its operands. */
Interval interval_of_operation(Frame *frame, const Term *term, Interval a, Interval b);

/* interval_allowed_by(), worked out once however many paths pass the fact. */
Interval interval_of_verdict(Frame *frame, const Fact *fact, const Call *call, uint32_t position,
                             const Term *length);

bool frame_believes(const Frame *frame, const PlaceTaint *input);

/* ---- refine.c ---- */

/* Narrows `interval` by the facts on every path to `position`. */
Interval interval_refined(Frame *frame, const Term *term, Interval interval, Position position);

/* Narrows it by one fact. */
void interval_apply_fact(Frame *frame, const Term *term, const Fact *fact, Interval *interval);

/* A test of `term` that was made of a sum which wraps, and holds at `position`; or NULL. */
const Fact *wrapping_test(Frame *frame, const Term *term, Position position);

/* ---- across_calls.c ---- */

/* With `of_length`, for the parameter's chosen length. */
Interval interval_of_parameter(Frame *frame, const Term *parameter, bool of_length);

Interval interval_of_call(Frame *frame, const Term *call);
Interval interval_of_member(Frame *frame, const Term *member);
Interval interval_of_written(Frame *frame, const Term *written);

/* What a helper's verdict, as `fact` has it, allows its parameter `position` to be; or the
 * parameter's length, if `length` is the TERM_LENGTH of the argument. */
Interval interval_allowed_by(Frame *frame, const Fact *fact, const Call *call, uint32_t position,
                             const Term *length);

/* ---- field_writes.c ---- */

typedef struct {
    FunctionId function;
    OpId op;
    PlaceId value;
} FieldWrite;

typedef struct FieldWrites {
    bool has_any; /* whether of input or not */
    uint32_t count;
    FieldWrite of_input[];
} FieldWrites;

const FieldWrites *field_writes_of(const ValueProgram *shared, FieldId field);

/* ---- field_tests.c ---- */

typedef enum {
    FIELD_LIMITED_ABOVE = 1 << 0,
    FIELD_LIMITED_BELOW = 1 << 1,
    FIELD_NONZERO = 1 << 2,
    FIELD_ALLOCATED_FOR = 1 << 3,
} FieldTestKind;

/* Where a function other than the frame's makes such a test of a member, which must be input; or
 * NO_SITE. Unless it has come through a shared field, only what its path runs or calls counts. */
OpSite field_test_elsewhere(Frame *frame, const Term *member, FieldTestKind kind);

/* ---- prove.c ---- */

/* Whether `a + margin <= b` there. Sets `guard` to a test that the proof rests on, if any. */
bool prove_at_most(Frame *frame, const Term *a, int64_t margin, const Term *b, Position position,
                   OpSite *guard);
