/* The terms that come from the code itself: its marks, flows, shape and names. */
#pragma once

#include "analyzers/rank/survey.h"

void code_survey(Survey *survey);
