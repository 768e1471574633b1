/* lower_source(), behind a process boundary. A source file can crash a parser, or make it eat all
 * time and memory; here that costs one worker and one file. */
#pragma once

#include "analyzers/facts.h"

typedef struct Parsers Parsers;

typedef struct {
    LanguageId language;
    const char *path;
    const char *text;
    size_t length;
} ParseJob;

typedef struct {
    size_t memory;          /* resident bytes that a worker may add */
    double seconds;         /* of processor time for any file */
    double seconds_per_mib; /* and more for a large one */
} ParseLimits;

extern const ParseLimits PARSE_LIMITS;

/* Forks, so no other thread may be at work. */
Parsers *parsers_new(ParseLimits limits, GError **error);
void parsers_free(Parsers *parsers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Parsers, parsers_free)

/* The file's packed facts, not yet validated. An error is a reason for `skipped`. Any number of
 * threads may call this at once, and each gets a worker of its own. */
GBytes *parsers_parse(Parsers *parsers, const ParseJob *job, GError **error);

/* Ends the idle workers, to give their memory back. */
void parsers_rest(Parsers *parsers);
