/* What git remembers of each file, up to HEAD. Ages count back from HEAD's date, so the same
 * commit gives the same answer on any day. */
#pragma once

#include "analyzers/rank/terms.h"
#include "analyzers/source.h"

typedef struct {
    uint32_t commits;
    uint32_t fixes;    /* commits whose subject speaks of a security bug */
    double churn;      /* the commits, with old and sweeping ones counting for less */
    double fix_weight; /* the same for the fixes */
    char *last_fix;    /* its hash and subject, or NULL */
} FileHistory;

/* FileHistories by FileId, from at most `depth` commits. All are empty outside git and in a shallow
 * clone. `cache_dir` may be NULL. The caller frees the array. */
GArray *history_read(const SourceTree *tree, const Scheme *scheme, unsigned depth,
                     const char *cache_dir);
