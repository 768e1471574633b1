/* A loop whose rounds run on several threads. */
#pragma once

#include <stdint.h>

typedef void ParallelBody(uint32_t index, void *data);

/* Calls `body` once for each index below `count`, starting them in order, and returns when all are
 * done. `threads` counts the caller's; 0 is one for each core. A round should write only to what
 * its index owns, so that the result does not depend on timing. */
void parallel_for(uint32_t count, unsigned threads, ParallelBody *body, void *data);
