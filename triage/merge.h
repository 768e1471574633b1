/* Makes one finding of the claims that share a root cause. Sharing a function is never enough. */
#pragma once

#include "triage/finding.h"

/* If `other` is the same bug as one of `findings`, that one notes its site and true is returned. */
bool merge_absorb(GPtrArray *findings, const Finding *other);

/* Merges within `findings`, which owns its elements. The surest, then the most severe, then the
 * earliest claim of each group stays. */
void merge_all(GPtrArray *findings);
