/* The analysed tree, kept in a process of its own. It is built for the first question. When the
 * tree has changed, or a question needs more of the analysis than was done, that question gets a
 * new process, which starts from the disk cache. */
#pragma once

#include "base/json.h"
#include "src/project/settings.h"

typedef struct ResidentIndex ResidentIndex;

/* Forks. `options` must outlive it. */
ResidentIndex *resident_index_new(const Options *options, GError **error);
void resident_index_free(ResidentIndex *index);

/* A look-up's answer as text, bounded and masked as for a hunter. */
char *resident_index_look(ResidentIndex *index, const char *verb, const char *argument,
                          GError **error);

/* What triage would reject among the "findings" of `answer`, a line for each; "" if nothing. */
char *resident_index_check_claims(ResidentIndex *index, const cJSON *answer, GError **error);

/* Fails for a verifier's answer that triage would set aside. */
bool resident_index_check_verdict(ResidentIndex *index, const cJSON *answer, GError **error);
