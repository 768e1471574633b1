/* Goes ahead of each generated parser. Its lexer bisects some 700 ranges of Unicode for each letter
 * of a name, though the few that hold ASCII come first. */
#pragma once

#include <tree_sitter/parser.h>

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
