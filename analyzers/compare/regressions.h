/* The sinks of a newer version that stand worse than they did, wherever the edit was. */
#pragma once

#include "analyzers/compare/weakening.h"

typedef enum {
    REGRESSION_NEW,        /* no input reached it, or it was not there */
    REGRESSION_UNGUARDED,  /* it was proved or guarded, and is neither */
    REGRESSION_NEW_ROUTE,  /* it was unguarded, and more input reaches it */
    REGRESSION_LOST_LIMIT, /* a limit on its value is weakened, and what is left is not proved */
    REGRESSION_BARED,      /* likewise, where no input is followed: see bared_sinks.h */
} RegressionKind;

typedef struct {
    RegressionKind kind;
    const Flow *flow;
    SinkAnswer old_answer;      /* unless it is new */
    FlowStep route;             /* where a new route starts */
    const Weakening *weakening; /* of a lost limit */
    /* It is a lead, or would have been guarded but for a check that is weakened. The rest are only
     * worth a mention. */
    bool is_lead;
} Regression;

/* Of Regression, in the order of the flows, and then the bared ones. `now` is of `analysis`, and
 * `weakenings` come from weakenings_find() and must outlive the result. The caller frees the array.
 */
GArray *regressions_find(const Knowledge *then, const Knowledge *now, const Analysis *analysis,
                         const Rules *rules, const GArray *weakenings);
