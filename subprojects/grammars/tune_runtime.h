/* Goes ahead of tree-sitter's runtime, and gives its hottest helpers short cuts that lead to the
 * same answers. They rest on the inside of the pinned version. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* No tree of ours leaves its thread, so its counts of references need no bus lock. */
#define TREE_SITTER_ATOMIC_H_

static inline size_t atomic_load(const volatile size_t *value)
{
    return *value;
}

static inline uint32_t atomic_inc(volatile uint32_t *count)
{
    return ++*count;
}

static inline uint32_t atomic_dec(volatile uint32_t *count)
{
    return --*count;
}

#define ts_language_lookup search_parse_table
#include <language.h>
#undef ts_language_lookup
#include <lexer.h>

#define REMEMBERED_BITS 12

/* Most states of a parse table are lists that are searched from the start, for every token. */
static inline uint16_t ts_language_lookup(const TSLanguage *language, TSStateId state,
                                          TSSymbol symbol)
{
    static _Thread_local struct {
        const TSLanguage *language;
        uint32_t question;
        uint16_t answer;
    } remembered[1 << REMEMBERED_BITS];

    if (state < language->large_state_count) {
        return search_parse_table(language, state, symbol);
    }
    uint32_t question = (uint32_t)state << 16 | symbol;
    uint32_t slot = question * 0x9e3779b1U >> (32 - REMEMBERED_BITS);
    if (remembered[slot].question != question || remembered[slot].language != language) {
        remembered[slot].language = language;
        remembered[slot].question = question;
        remembered[slot].answer = search_parse_table(language, state, symbol);
    }
    return remembered[slot].answer;
}

/* TSLexer.advance, for tune_lexer.h, with a short way from one ASCII letter of a line to the next.
 */
void lexer_advance(TSLexer *outside, bool skip)
{
    Lexer *lexer = (Lexer *)outside;
    uint32_t next = lexer->current_position.bytes + 1;
    bool is_plain = lexer->chunk && lexer->lookahead_size == 1 && outside->lookahead != '\n' &&
                    lexer->included_range_count == 1 && lexer->current_included_range_index == 0 &&
                    next < lexer->included_ranges->end_byte &&
                    lexer->input.encoding == TSInputEncodingUTF8 &&
                    next - lexer->chunk_start < lexer->chunk_size &&
                    (unsigned char)lexer->chunk[next - lexer->chunk_start] < 0x80;
    if (!is_plain) {
        outside->advance(outside, skip);
        return;
    }
    lexer->current_position.bytes = next;
    lexer->current_position.extent.column++;
    lexer->column_data.value += lexer->column_data.valid;
    if (skip) {
        lexer->token_start_position = lexer->current_position;
    }
    outside->lookahead = lexer->chunk[next - lexer->chunk_start];
}
