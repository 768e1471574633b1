#include "rules/secrets.h"

#include <string.h>

#include "base/yaml.h"
#include "rules/data.h"

#define MASK '*'
#define BASE64 "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="
#define FULL_KEY_LINE 40 /* characters; writers use 64 to 76 */
#define MAX_KEY_HEADERS 3

typedef struct {
    GPtrArray *tokens;
    GPtrArray *places;
    GPtrArray *harmless;
    GRegex *key_begin;
    char *key_end;
} Patterns;

static GRegex *compile(const char *pattern)
{
    g_autoptr(GError) error = NULL;
    GRegex *regex = g_regex_new(pattern, G_REGEX_RAW, 0, &error);
    g_assert_no_error(error);
    return regex;
}

static GPtrArray *compile_all(const Yaml *map)
{
    GPtrArray *all = g_ptr_array_new();
    for (unsigned i = 0; i < map->count; i++) {
        g_ptr_array_add(all, compile(map->items[i]->text));
    }
    return all;
}

static void *load_patterns(void *unused G_GNUC_UNUSED)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Yaml) file =
        yaml_parse(embedded_text(RULE_FILES, "secrets.yml"), "secrets.yml", &error);
    g_assert_no_error(error);
    const Yaml *key = yaml_get(file, "private-key");

    Patterns *patterns = g_new(Patterns, 1);
    patterns->tokens = compile_all(yaml_get(file, "tokens"));
    patterns->places = compile_all(yaml_get(file, "places"));
    patterns->harmless = compile_all(yaml_get(file, "harmless"));
    patterns->key_begin = compile(yaml_string(key, "begin", NULL));
    patterns->key_end = g_strdup(yaml_string(key, "end", NULL));
    return patterns;
}

static bool matches_any(const GPtrArray *patterns, const char *text, int length)
{
    for (unsigned i = 0; patterns && i < patterns->len; i++) {
        if (g_regex_match_full(patterns->pdata[i], text, length, 0, 0, NULL, NULL)) {
            return true;
        }
    }
    return false;
}

static size_t mask_matches(char *text, const GPtrArray *patterns, const GPtrArray *harmless)
{
    size_t count = 0;
    for (unsigned i = 0; i < patterns->len; i++) {
        int group = MAX(g_regex_get_string_number(patterns->pdata[i], "secret"), 0);
        g_autoptr(GMatchInfo) match = NULL;
        g_regex_match(patterns->pdata[i], text, 0, &match);
        for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
            int start = 0;
            int end = 0;
            g_match_info_fetch_pos(match, group, &start, &end);
            if (!matches_any(harmless, text + start, end - start)) {
                memset(text + start, MASK, end - start);
                count++;
            }
        }
    }
    return count;
}

/* The longest encoded run before `end`. Of equals the last wins, so never a line's number. */
static char *longest_run(char *at, const char *end, size_t *out_length)
{
    char *longest = at;
    *out_length = 0;
    while (at < end) {
        size_t length = MIN(strspn(at, BASE64), (size_t)(end - at));
        if (length >= *out_length && length > strspn(at, "0123456789")) {
            longest = at;
            *out_length = length;
        }
        at += *at == '\\' ? 2 : MAX(length, 1);
    }
    return longest;
}

/* A line also ends at the \n of a string literal. */
static char *key_line_end(char *at)
{
    while (*at && *at != '\n' && !(at[0] == '\\' && at[1] == 'n')) {
        at++;
    }
    return at;
}

/* Masks the body of a key. A parser that only mentions the opening mark is followed by no full
 * line of encoded data, and is left alone. */
static bool mask_key_body(char *at, const char *end_mark)
{
    bool found = false;
    for (unsigned misses = 0; *at && misses <= MAX_KEY_HEADERS + 1;) {
        char *end = key_line_end(at);
        char *mark = g_strstr_len(at, end - at, end_mark);
        size_t length = 0;
        char *run = longest_run(at, mark ? mark : end, &length);
        bool follows_body = found && misses <= 1;
        if (length >= FULL_KEY_LINE || (follows_body && length > 0 && length % 4 == 0)) {
            memset(run, MASK, length);
            found = true;
        }
        misses = length >= FULL_KEY_LINE ? 0 : misses + 1;
        if (mark || !*end) {
            break;
        }
        at = end + (*end == '\n' ? 1 : 2);
    }
    return found;
}

static size_t mask_keys(char *text, const Patterns *patterns)
{
    size_t count = 0;
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(patterns->key_begin, text, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int end = 0;
        g_match_info_fetch_pos(match, 0, NULL, &end);
        count += mask_key_body(text + end, patterns->key_end);
    }
    return count;
}

size_t secrets_mask(char *text)
{
    static GOnce once = G_ONCE_INIT;
    const Patterns *patterns = g_once(&once, load_patterns, NULL);
    size_t count = mask_keys(text, patterns);
    count += mask_matches(text, patterns->tokens, NULL);
    return count + mask_matches(text, patterns->places, patterns->harmless);
}
