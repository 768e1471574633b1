/* Analyses the two sides of a change, and sets what is known of one against the other.
 *
 * The base is cut down to its Knowledge, which is cached, and freed. Both sides are analysed at
 * once, unless there is only one worker. */
#pragma once

#include "analyzers/compare/regressions.h"
#include "src/audit/audit.h"
#include "src/gate/change.h"

typedef struct {
    Difference difference; /* of the head */
    ClauseReader *clauses; /* likewise */
    Knowledge *then, *now; /* NULL if the change touches no source */
    GArray *weakenings;    /* of Weakening */
    GArray *regressions;   /* of Regression */
} Comparison;

/* Takes `head`, which is read and not linked, and has the workspace adopt it. `touched` holds the
 * touched files as they were. */
Comparison *comparison_new(Audit *audit, const Base *base, const Change *change,
                           const Analysis *touched, Analysis *head, GError **error);
void comparison_free(Comparison *comparison);
