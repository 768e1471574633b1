/* Text as people save it, and text made safe to show. Results belong to the caller. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Valid UTF-8 with "\n" line ends and no BOM, from UTF-8, UTF-16, UTF-32 or Latin-1 with any line
 * ends. Line numbers are kept. NULL for binary data. `out_length` may be NULL. */
char *text_decode(const char *bytes, size_t length, size_t *out_length);

/* For a terminal or a log: control characters (newlines too), direction overrides and invalid
 * bytes become visible escapes such as \x1b. Tabs stay. */
char *text_printable(const char *text);

/* Like text_printable(), and also breaks what a CI runner obeys: "##[", and a leading "::". */
char *text_for_log(const char *text);

/* `text` on one line with single spaces, cut to `max_chars` characters with an ellipsis. */
char *text_one_line(const char *text, size_t max_chars);

/* The one of `choices` (NULL-terminated) that `word` may be a slip for, or NULL. Borrowed. */
const char *text_nearest(const char *word, const char *const *choices);

/* The advice for a word that is not among `choices` (NULL-terminated):
 * `did you mean "high"? Choose from: low, high`. */
char *text_suggest(const char *word, const char *const *choices);

/* The position of `word` in `choices` (NULL-terminated), ignoring case and outer space; or -1. */
int text_choice(const char *word, const char *const *choices);

/* "s" unless `count` is one. */
static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}
