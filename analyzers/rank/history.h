/* What git remembers of each file: recent changes, and earlier repairs. Ages count back from the
 * newest commit, so the same HEAD gives the same answer on any day. */
#pragma once

#include "analyzers/rank/survey.h"

/* Adds nothing outside git and in a shallow clone. `cache_dir` may be NULL. */
void history_survey(Survey *survey, const char *cache_dir);
