/* The amount of each term in every file and function, before any weight is applied. */
#pragma once

#include "analyzers/analysis.h"
#include "analyzers/rank/evidence.h"
#include "analyzers/rank/terms.h"

typedef struct {
    Evidence terms[TERM_COUNT];
} FileSurvey;

/* Only the terms that can be told of one function. */
typedef struct {
    float amounts[TERM_COUNT];
} FunctionSurvey;

typedef struct {
    const Analysis *analysis;
    const Scheme *scheme;
    FileSurvey **files;        /* by FileId; NULL for what is not indexed */
    FunctionSurvey *functions; /* by FunctionId */
} Survey;

/* Measures the code. Both arguments must outlive the survey. */
Survey *survey_new(const Analysis *analysis, const Scheme *scheme);
void survey_free(Survey *survey);

/* `cache_dir` may be NULL. */
void survey_add_history(Survey *survey, const char *cache_dir);

/* Where something was found. */
typedef struct {
    FileId file;
    FunctionId function; /* or NONE */
    uint32_t line;       /* or 0 */
} Spot;

/* Counts one thing found. Returns its file's Evidence if this is now the best example and so needs
 * describing, else NULL. */
Evidence *survey_add(Survey *survey, Term term, Spot spot, double amount, double merit);
