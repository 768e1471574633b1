/* Solves summaries bottom-up over the components of the call graph, on every core.
 *
 * Only those that are asked for are solved, with all that they rest on. Work goes in rounds. Each
 * runs every function that is ready against the summaries as the last round left them, so no result
 * depends on the number of threads. A function that finds a callee unsolved waits until the
 * callee's component is done, and runs again unless the callee turns out to have no effect on it.
 * Functions of one component do not wait for each other, but run until nothing changes. */
#pragma once

#include "analyzers/dataflow/taint/summary_cache.h"

typedef struct SummaryTable SummaryTable;

/* Counts from 0, in the order of asking. */
typedef uint32_t SummaryId;

/* Limits that are hit are noted in `functions`. */
SummaryTable *summary_table_new(const TaintProgram *shared, SummaryCache *cache,
                                FunctionTaint *functions);
void summary_table_free(SummaryTable *table);

SummaryId summary_table_ask(SummaryTable *table, FunctionId function, const Seed *seed);

/* Solves all that has been asked for. */
void summary_table_solve(SummaryTable *table);

/* Of one that is solved. It lasts as long as the cache. */
const Summary *summary_table_get(const SummaryTable *table, SummaryId id);
