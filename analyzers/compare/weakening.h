/* The checks on input that a newer version has removed or loosened. One that has moved into a
 * helper or a caller, or is written another way, is not among them; nor is one that has gone along
 * with what it guarded. */
#pragma once

#include "analyzers/compare/knowledge.h"

typedef enum {
    WEAKENING_REMOVED,
    WEAKENING_LOOSENED, /* the same values are tested, and more of them pass */
    WEAKENING_REPLACED, /* by a test against something else, which may let more pass */
    WEAKENING_BYPASSED, /* it is there, but no longer before all that it guarded */
    WEAKENING_ABORTS,   /* it is an assertion now */
} WeakeningKind;

typedef struct {
    WeakeningKind kind;
    FunctionKey old_function;
    uint32_t old_line, old_offset; /* as in GuardClause */
    FunctionId function;           /* that it stands in, or would */
    uint32_t line, offset;         /* of what is left of it; no line if nothing is */
    bool is_limit;    /* it compared sizes, and did not just test for null or for an error */
    bool is_by_one;   /* it is loosened by one against the same bound, as from `<` to `<=` */
    bool is_reversed; /* what is left of it turns the other values away */
    bool is_verdict;  /* it guarded nothing here, so it is there for the function's callers */
    GArray
        *exposed; /* of OpId: what it guarded, and nothing like it guards now; or the assertion */
} Weakening;

/* Of Weakening, one for each line at most. `reader` and `now` are of `analysis`. The caller frees
 * the array. */
GArray *weakenings_find(const Knowledge *then, const Knowledge *now, const Analysis *analysis,
                        ClauseReader *reader);
