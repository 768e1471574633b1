/* Follows input through the whole program. docs/dataflow.md tells how. */
#pragma once

#include "analyzers/dataflow/taint/trace.h"
#include "analyzers/match/matches.h"
#include "base/disk_cache.h"

/* A lead may pass through this many shared fields. */
#define MAX_CERTAIN_STORES 1

/* The most dangerous input that reaches one sink. */
typedef struct {
    const Rule *rule;
    FunctionId function;
    OpId op;
    RuleSyntax syntax; /* SYNTAX_COUNT for a call or a field */
    Taint taint;
    PlaceId place;   /* that holds the input */
    bool checked;    /* by a check rule, or a test of equality or membership */
    bool is_wrapped; /* the op calls a thin wrapper of the sink */
    bool reportable; /* its rule makes a lead of such a value */
    uint8_t operand; /* its position in the op */
} SinkMatch;

/* One for each op of a function that input reaches. */
typedef struct {
    StepId step; /* of its most dangerous operand, or 0 */
    uint32_t danger;
    uint32_t hit : 31;         /* position among the hits, plus one; or 0 */
    uint32_t brings_input : 1; /* a call to a source, or to a function that hands input back */
} OpTaint;

/* The most dangerous input that a place ever holds. */
typedef struct {
    StepId step; /* 0 if there is none */
    uint8_t doubts;
    uint8_t width;
    bool is_shared; /* it has come through a shared field */
    bool is_parsed;
} PlaceTaint;

static inline PlaceTaint place_taint_of(const Taint *taint)
{
    return (PlaceTaint){taint->step, taint->doubts, taint->width, taint->stores > 0,
                        taint->is_parsed};
}

static inline bool place_taint_exceeds(PlaceTaint input, PlaceTaint known)
{
    bool is_wider = known.width && (!input.width || input.width > known.width);
    return !known.step || input.doubts < known.doubts ||
           (input.doubts == known.doubts && (is_wider || input.is_parsed > known.is_parsed));
}

/* Input gets into a place that is not the op's result: by a call, a pointer or another name. */
typedef struct {
    OpId op;
    PlaceId place;
} InputWrite;

/* Where the work on a function was capped, so that flows may be lost. */
typedef enum {
    CAP_VALUES = 1 << 0, /* untrusted values at once */
    CAP_SEEDS = 1 << 1,  /* ways in which input enters it */
    CAP_STEPS = 1 << 2,  /* for the value at one sink */
    CAP_RUNS = 1 << 3,   /* rounds of a loop or a recursion, before it came to rest */
    CAP_REACH = 1 << 4,  /* for following the value at one sink through other functions */
} WorkCap;

/* The arrays are NULL unless input reaches the function. */
typedef struct {
    OpTaint *ops;
    PlaceTaint *places;
    GArray *writes; /* of InputWrite, or NULL */
    uint32_t caps;  /* WorkCap */
} FunctionTaint;

typedef struct {
    TraceTable *trace;
    GArray *hits;             /* of SinkMatch */
    FunctionTaint *functions; /* by FunctionId */
    uint32_t function_count;
} Solution;

/* `cache` may be NULL. Neither it nor the number of threads changes the result. */
Solution *solution_new(const Program *program, const Rules *rules, const Matches *matches,
                       DiskCache *cache);
void solution_free(Solution *solution);

/* NULL if input never reaches `place`, which may be NONE. */
static inline const PlaceTaint *solution_input(const Solution *solution, FunctionId id,
                                               const Function *function, PlaceId place)
{
    const PlaceTaint *places = place == NONE ? NULL : solution->functions[id].places;
    const PlaceTaint *input = places ? &places[place - function->places.first] : NULL;
    return input && input->step ? input : NULL;
}

static inline const TraceNode *solution_path_start(const Solution *solution, StepId path)
{
    const TraceNode *step = trace_table_step(solution->trace, path);
    while (step->previous) {
        step = trace_table_step(solution->trace, step->previous);
    }
    return step;
}
