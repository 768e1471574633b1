/* The look-ups that hunters, verifiers and `bugs look` share. Read-only, bounded, and confined to
 * the inventory and the source of its dependencies. Credentials are masked. Safe on any thread. */
#pragma once

#include "analyzers/rank/rank.h"
#include "base/json.h"

/* The most bytes that one answer to a model is worth. */
#define LOOK_MODEL_LIMIT 12000

struct Query;

/* How much of the analysis a verb reads. Each includes those before it. */
typedef enum {
    LOOK_NEEDS_PROGRAM,
    LOOK_NEEDS_FLOWS,
    LOOK_NEEDS_RANKING, /* it shows scores or answers, which must be those of an audit */
} LookNeed;

typedef struct {
    const char *name;     /* "callers" */
    const char *argument; /* "NAME" */
    const char *summary;  /* one sentence, for --help and for the tool's description */
    bool (*run)(struct Query *query, GError **error);
    LookNeed need;
} LookVerb;

/* Ends with a NULL name. */
extern const LookVerb LOOK_VERBS[];

/* The least, for a verb that there is not. */
LookNeed look_need(const char *verb);

typedef struct {
    const Analysis *analysis;
    const Ranking *ranking; /* only `why` needs it */
    size_t limit; /* bytes of text in one answer, which then says what it left out; 0: none */
} Look;

/* The answer as data: {"verb", "argument", "results", "notes", "left_out"}, as docs/look.md
 * describes. Options such as " --depth 2" are the end of `argument`. Finding nothing is an answer;
 * an unknown verb, a malformed argument or a refused path is an error that says what to ask
 * instead. */
cJSON *look_up(const Look *look, const char *verb, const char *argument, GError **error);

/* An answer of look_up() as text. Source is not escaped for terminals. */
char *look_text(const Look *look, const cJSON *answer);
