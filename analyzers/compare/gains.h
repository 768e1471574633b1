/* The checks that the functions of a newer version did not have, among which a lost one may turn
 * up. */
#pragma once

#include "analyzers/compare/knowledge.h"

/* FunctionId -> a GPtrArray of GuardClauses, which are borrowed from `now`. `heirs` come from
 * functions_pair(). The caller frees the table. */
GHashTable *gains_find(const Knowledge *then, const Knowledge *now, const uint32_t *heirs);

/* Whether a function that is a few calls away, up or down, has gained the like of a clause. */
bool gains_have_near(GHashTable *all, const Program *program, FunctionId from,
                     const GuardClause *old);

/* Whether `old`, which may be NULL, had the very same clause. */
bool clause_was_there(const Knowledge *then, const KnownFunction *old, const GuardClause *clause);
