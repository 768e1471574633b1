/* What a verifier is shown of one finding: the claim, its code and our evidence. */
#pragma once

#include "triage/verifier.h"

/* Byte-stable, with credentials masked. Code is cut to about `token_budget`, and says so. */
char *verifier_prompt_write(const Verifier *verifier, const Finding *finding, gint64 token_budget);

/* Whether that prompt holds the whole of a change to the finding's file. */
bool verifier_prompt_shows_change(const Verifier *verifier, const Finding *finding,
                                  gint64 token_budget);
