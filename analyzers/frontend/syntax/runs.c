#include "analyzers/frontend/syntax/runs.h"

#include <string.h>

#include "analyzers/ir/words.h"

/* A run starts with one of these bytes, which UTF-8 never has, and then its length. */
#define BLANK_RUN 0xFE
#define LETTER_RUN 0xFF

#define SHORTEST_NAME 5
#define COMMENT_MARK 3 /* bytes, as in a documentation comment */

static uint8_t hash_start(const char *word)
{
    return (uint8_t)(word[0] * 49 + word[1] * 7 + word[2]);
}

/* `ring_size` and `ringSize`. The keywords that a grammar does not list, such as `size_t` and
 * `true`, are never of this form. */
static bool is_compound(const char *word, size_t length)
{
    if (length < SHORTEST_NAME || !g_ascii_isalpha(*word) ||
        (word[length - 2] == '_' && word[length - 1] == 't')) {
        return false;
    }
    for (size_t i = 1; i < length; i++) {
        if (word[i] == '_' || (g_ascii_isupper(word[i]) && g_ascii_islower(word[i - 1]))) {
            return true;
        }
    }
    return false;
}

void run_rules_init(RunRules *rules, const TSLanguage *language, bool by_indentation)
{
    *rules = (RunRules){by_indentation};
    for (uint32_t symbol = 0; symbol < ts_language_symbol_count(language); symbol++) {
        const char *name = ts_language_symbol_name(language, symbol);
        if (ts_language_symbol_type(language, symbol) == TSSymbolTypeAnonymous &&
            is_compound(name, strlen(name))) {
            rules->keywords[hash_start(name)] = true;
        }
    }
}

static void mark(char *start, const char *end, uint8_t kind)
{
    for (size_t length = 0; (length = MIN(end - start, UINT8_MAX)) >= 2; start += length) {
        start[0] = (char)kind;
        start[1] = (char)length;
    }
}

static char *take_blanks(const RunRules *rules, char *start)
{
    char *end = start;
    while (*end == ' ' || *end == '\t') {
        end++;
    }
    mark(start, rules->keeps_blanks ? start : end, BLANK_RUN);
    return end;
}

/* Next to these a word may be an escape, or the prefix or delimiter of a literal. */
static bool is_literal_mark(char c)
{
    return c == '\\' || c == '"' || c == '\'' || c == '#';
}

static char *take_word(const RunRules *rules, char *start, char before)
{
    char *end = start;
    bool is_plain = true; /* `row_${n}` in a template is no name */
    for (; is_word_character(*end); end++) {
        is_plain &= (guchar)*end < 0x80 && *end != '$';
    }
    if (is_plain && is_compound(start, end - start) && !rules->keywords[hash_start(start)] &&
        !is_literal_mark(before) && !is_literal_mark(*end)) {
        mark(start, end, LETTER_RUN);
    }
    return end;
}

/* No comment can end or nest within a stretch of these. */
static bool is_prose(char c)
{
    return (guchar)c >= ' ' && (guchar)c < 0x7F && c != '*' && c != '/' && c != '\\';
}

static char *take_comment(const RunRules *rules, Runs *runs, char *start)
{
    bool is_block = start[0] == '/' && start[1] == '*';
    char *at = start + 1 + is_block;
    while (*at && (is_block ? at[0] != '*' || at[1] != '/' : *at != '\n')) {
        char *end = at;
        while (end >= start + COMMENT_MARK && is_prose(*end)) {
            end++;
        }
        mark(at, end, *at == ' ' && !rules->keeps_blanks ? BLANK_RUN : LETTER_RUN);
        at = MAX(end, at + 1);
    }
    Span span = {start - runs->text, at - runs->text};
    g_array_append_val(runs->comments, span);
    return at;
}

static bool opens_comment(const RunRules *rules, const char *at)
{
    return rules->keeps_blanks ? *at == '#' : at[0] == '/' && (at[1] == '/' || at[1] == '*');
}

static char *take_line(const RunRules *rules, Runs *runs, char *at)
{
    at = take_blanks(rules, at);
    at = opens_comment(rules, at) ? take_comment(rules, runs, at) : at;
    for (char before = ' '; *at && *at != '\n';) {
        char first = *at;
        if (is_word_character(first)) {
            at = take_word(rules, at, before);
        } else {
            at = first == ' ' && at[1] == ' ' ? take_blanks(rules, at) : at + 1;
        }
        before = first;
    }
    return at;
}

Runs runs_find(const RunRules *rules, const char *text, size_t length)
{
    Runs runs = {g_strndup(text, length), g_array_new(false, false, sizeof(Span))};
    for (char *at = runs.text; at < runs.text + length; at++) {
        at = take_line(rules, &runs, at);
    }
    return runs;
}

void runs_clear(Runs *runs)
{
    g_free(runs->text);
    g_array_unref(runs->comments);
}

/* The text goes on past `length`, which only says how much of it the lexer has asked for. */
uint32_t runs_decode(const uint8_t *text, G_GNUC_UNUSED uint32_t length, int32_t *character)
{
    if (*text < 0x80) {
        *character = *text;
        return 1;
    }
    if (*text >= BLANK_RUN) {
        *character = *text == BLANK_RUN ? ' ' : 'x';
        return text[1];
    }
    *character = MAX((int32_t)g_utf8_get_char_validated((const char *)text, -1), -1);
    return g_utf8_skip[*text];
}

bool runs_were_right(const Runs *runs, const GArray *regions)
{
    guint found = 0;
    for (guint i = 0; i < regions->len && found < runs->comments->len; i++) {
        Region region = g_array_index(regions, Region, i);
        Span guess = g_array_index(runs->comments, Span, found);
        found += region.kind == REGION_COMMENT && region.span.start == guess.start &&
                 region.span.end >= guess.end;
    }
    return found == runs->comments->len;
}
