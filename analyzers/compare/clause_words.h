/* The words of rules/clauses.yml. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    WORDS_FAILING,
    WORDS_REPORTING,
    WORDS_REMARKING,
    WORDS_COMPLAINING,
    WORDS_ENDING,
    WORDS_ASKING,
    WORDS_VALIDATING,
    WORDS_GUARDING,
    WORDS_SECURITY,
} ClauseWordList;

/* Whether any word of `name` is in the list. Safe on any thread. */
bool name_is_listed(const char *name, ClauseWordList list);

bool name_is_adapter(const char *name);
