/* What the analysis knows of one version of a program, cut down to what two versions are compared
 * by: every sink with its answer, and the checks of the functions that may differ. It is small
 * plain data, so the analysis itself can be freed, and need not be made again. */
#pragma once

#include "analyzers/analysis.h"
#include "analyzers/compare/clauses.h"

/* Where two versions differ. */
typedef struct {
    GHashTable *paths; /* of this version's edited files -> the path in the older version */
    GHashTable *names; /* a set: the constants, macros and globals whose definitions differ */
} Difference;

typedef struct {
    uint32_t path; /* a hash of the older version's */
    uint32_t name; /* a hash of the qualified one */
} FunctionKey;

static inline uint64_t function_key_number(FunctionKey key)
{
    return (uint64_t)key.path << 32 | key.name;
}

typedef struct {
    FunctionKey function;
    uint32_t kind;   /* a hash of the class, the check and the operation */
    uint32_t offset; /* in a file that is not edited; else NONE */
    Form form;       /* in one that is */
    uint32_t origin; /* a hash */
    uint8_t answer;  /* SinkAnswer */
    bool is_lead;    /* or a repeat of one */
    bool is_weak;
    Range routes; /* of a lead; `first` is NONE if they are too many to tell */
} KnownSink;

/* A way for input to reach a sink. */
typedef struct {
    FunctionKey function;
    uint32_t origin;
    FlowStep start; /* with no note; it means something only in its own program */
} KnownRoute;

typedef struct {
    GuardClause clause;
    Range guarded;   /* the uses of its values that it guards, and the returns */
    uint64_t digest; /* of its test, and of what those uses do */
} KnownClause;

typedef struct {
    FunctionKey key;
    FunctionId id;   /* means something only in its own program */
    uint64_t digest; /* of all the rest */
    Range clauses;   /* its own, and then those of the helpers that only validate */
    Range uses;
} KnownFunction;

typedef struct {
    GArray *sinks;     /* of KnownSink: one for each flow, in their order */
    GArray *routes;    /* of KnownRoute */
    GArray *functions; /* of KnownFunction */
    GArray *clauses;   /* of KnownClause */
    GArray *uses;      /* of ClauseUse */
    GArray *guarded;   /* of uint32_t: positions in `uses` */
    GArray *entries;   /* of FunctionKey: the entry points */
    GArray *capped;    /* of FunctionKey: where the work was capped */
    GArray *note;      /* of char: for its owner to fill, and to be stored with it */
} Knowledge;

Knowledge *knowledge_new(const Analysis *analysis, ClauseReader *reader,
                         const Difference *difference);
void knowledge_free(Knowledge *knowledge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Knowledge, knowledge_free)

static inline const KnownClause *known_clauses(const Knowledge *knowledge,
                                               const KnownFunction *function)
{
    return &g_array_index(knowledge->clauses, KnownClause, function->clauses.first);
}

/* For the same build to read. NULL if `bytes`, which may be NULL, are anything else. */
GBytes *knowledge_to_bytes(const Knowledge *knowledge);
Knowledge *knowledge_from_bytes(GBytes *bytes);

FunctionKey function_key(const Program *program, const Difference *difference, FunctionId function);
bool function_keys_have(const GArray *keys, FunctionKey key);

/* Whether a function is among those that may differ. */
bool knowledge_has_function(const Knowledge *knowledge, FunctionKey key);

/* Adds to `names` what the two versions of a file define differently. `old_path` may be NULL. */
void difference_add_names(GHashTable *names, const Analysis *before, const char *old_path,
                          const Analysis *after, const char *path);

/* Adds the constants and macros of `all` (of IrFile *) that are defined by those in `names`. */
void difference_spread_names(GHashTable *names, const GPtrArray *all);
