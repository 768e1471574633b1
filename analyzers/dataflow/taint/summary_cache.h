/* Makes summaries, or finds that they have been made before.
 *
 * The cache has an entry for each file, under the hash of its IR and of the rules. A summary in it
 * is used if its function is linked as it was then, and each callee has the effect that it had.
 * That is all that the interpreter reads, so the cache changes no result, nor the order of any
 * work. */
#pragma once

#include "analyzers/dataflow/taint/interpreter/summarise.h"
#include "base/disk_cache.h"

typedef struct SummaryCache SummaryCache;

/* `disk` may be NULL. */
SummaryCache *summary_cache_new(const TaintProgram *shared, DiskCache *disk);

/* Also writes what is new to the disk. */
void summary_cache_free(SummaryCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SummaryCache, summary_cache_free)

/* The result lasts as long as the cache. One thread at a time may ask about each file. */
const Summary *summary_cache_get(SummaryCache *cache, FunctionId function, const Seed *seed,
                                 const CalleeLookup *callees);

/* Frees what can be worked out again, if that has grown large. No other call may be under way. */
void summary_cache_trim(SummaryCache *cache);
