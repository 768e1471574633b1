/* Shortens a text for tree-sitter's lexer, whose cost is by the character.
 *
 * A run of blanks, a long name or a stretch of a comment is handed to it as one character that
 * takes many bytes, through a custom encoding. So every offset stays that of the file. */
#pragma once

#include <tree_sitter/api.h>

#include "analyzers/ir/ir.h"

/* What may be shortened in one language. */
typedef struct {
    bool keeps_blanks;     /* indentation counts, and comments start with `#` */
    uint8_t keywords[256]; /* nonzero by a hash of their first letters */
} RunRules;

void run_rules_init(RunRules *rules, const TSLanguage *language, bool by_indentation);

typedef struct {
    char *text;       /* as long as the original, for runs_decode() */
    GArray *comments; /* of Span: what was shortened as part of a comment, in order */
} Runs;

/* `text` is UTF-8, and ends in a NUL. */
Runs runs_find(const RunRules *rules, const char *text, size_t length);
void runs_clear(Runs *runs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Runs, runs_clear)

uint32_t runs_decode(const uint8_t *text, uint32_t length, int32_t *character);

/* Comments are guessed from how a line starts. This tells whether the parser, whose Regions are in
 * order, agreed. If not, it has missed code. */
bool runs_were_right(const Runs *runs, const GArray *regions);
