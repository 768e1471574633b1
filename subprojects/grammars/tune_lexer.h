/* Goes ahead of each generated parser, and speeds up its lexer. */
#pragma once

#include <tree_sitter/parser.h>

/* The usual way bisects some 700 ranges of Unicode, though the few that hold ASCII come first. */
static inline bool ascii_first(const TSCharacterRange *ranges, uint32_t count, int32_t letter)
{
    if (letter >= 0x80) {
        return set_contains((TSCharacterRange *)ranges, count, letter);
    }
    for (uint32_t i = 0; i < count && ranges[i].start <= letter; i++) {
        if (letter <= ranges[i].end) {
            return true;
        }
    }
    return false;
}

#define set_contains ascii_first

/* See tune_runtime.h. */
void lexer_advance(TSLexer *lexer, bool skip);

/* Every state of a lexer jumps back to `next_state` for another letter. */
#undef START_LEXER
#define START_LEXER()               \
    bool result = false;            \
    bool eof = false;               \
    bool skip = false;              \
    int32_t lookahead = 0;          \
    if (false) {                    \
    next_state:                     \
        lexer_advance(lexer, skip); \
        skip = false;               \
    }                               \
    lookahead = lexer->lookahead;

/* The parsers of C and C++ ask each compiler that they recognise not to optimise them. That saves
 * seconds of the build, and costs every run. They include no header that would miss these. */
#undef __GNUC__
#undef __clang__
