#include "base/text.h"

#include <string.h>

#define SNIFFED_BYTES 4096
#define LONGEST_SUGGESTION 64

static bool starts_with(const char *bytes, size_t length, const char *mark, size_t mark_length)
{
    return length >= mark_length && memcmp(bytes, mark, mark_length) == 0;
}

static bool every_other_byte_is_zero(const char *bytes, size_t length, size_t first)
{
    for (size_t i = first; i < length; i += 2) {
        if (bytes[i]) {
            return false;
        }
    }
    return length >= 2 && bytes[1 - first];
}

/* Without a BOM, only Latin text is known for UTF-16. Any looser test could be met by a comment
 * full of NULs, and the code around it would then be read as nonsense. */
static const char *wide_encoding(const char *bytes, size_t length)
{
    if (starts_with(bytes, length, "\xff\xfe\0\0", 4) ||
        starts_with(bytes, length, "\0\0\xfe\xff", 4)) {
        return "UTF-32";
    }
    if (starts_with(bytes, length, "\xff\xfe", 2) || starts_with(bytes, length, "\xfe\xff", 2)) {
        return "UTF-16";
    }
    return every_other_byte_is_zero(bytes, length, 1)   ? "UTF-16LE"
           : every_other_byte_is_zero(bytes, length, 0) ? "UTF-16BE"
                                                        : NULL;
}

/* Most source is all ASCII, which GLib would check a byte at a time. Stops at a NUL too. */
static const char *skip_ascii(const char *at, const char *end)
{
    const guint64 ones = 0x0101010101010101U;
    for (guint64 word = 0; end - at >= (ptrdiff_t)sizeof word; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        if ((word | (word - ones)) & ones << 7) {
            break;
        }
    }
    return at;
}

/* Valid sequences stay, so one Latin-1 comment does not garble a UTF-8 file. */
static GString *repair_utf8(const char *bytes, size_t length)
{
    GString *text = g_string_sized_new(length);
    const char *end = bytes + length;
    while (bytes < end) {
        const char *stop = NULL;
        const char *unsure = skip_ascii(bytes, end);
        g_utf8_validate_len(unsure, end - unsure, &stop);
        g_string_append_len(text, bytes, stop - bytes);
        if (stop == end) {
            break;
        }
        g_string_append_unichar(text, *stop ? (guchar)*stop : ' ');
        bytes = stop + 1;
    }
    return text;
}

static void unify_line_ends(GString *text)
{
    char *out = memchr(text->str, '\r', text->len);
    if (!out) {
        return;
    }
    for (const char *in = out; *in; in++) {
        if (*in != '\r') {
            *out++ = *in;
        } else if (in[1] != '\n') {
            *out++ = '\n';
        }
    }
    g_string_truncate(text, out - text->str);
}

/* A stray NUL in a comment or a string must not hide a source file from review. */
static bool is_binary(const char *bytes, size_t length)
{
    size_t sniffed = MIN(length, SNIFFED_BYTES);
    if (!memchr(bytes, 0, sniffed)) {
        return false;
    }
    size_t controls = 0;
    for (size_t i = 0; i < sniffed; i++) {
        controls += (guchar)bytes[i] < '\t' || ((guchar)bytes[i] > '\r' && (guchar)bytes[i] < ' ');
    }
    return controls > 2 && controls > sniffed / 20;
}

char *text_decode(const char *bytes, size_t length, size_t *out_length)
{
    bytes = length ? bytes : "";
    g_autofree char *narrow = NULL;
    const char *encoding = wide_encoding(bytes, length);
    if (encoding) {
        narrow = g_convert(bytes, (gssize)length, "UTF-8", encoding, NULL, &length, NULL);
        bytes = narrow;
    }
    if (!bytes || is_binary(bytes, length)) {
        return NULL;
    }
    size_t mark = starts_with(bytes, length, "\xef\xbb\xbf", 3) ? 3 : 0;
    GString *text = repair_utf8(bytes + mark, length - mark);
    unify_line_ends(text);
    if (out_length) {
        *out_length = text->len;
    }
    return g_string_free(text, false);
}

static bool changes_layout(gunichar c)
{
    return (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

char *text_printable(const char *text)
{
    GString *out = g_string_new(NULL);
    while (*text) {
        gunichar c = g_utf8_get_char_validated(text, -1);
        if (c >= (gunichar)-2) {
            g_string_append_printf(out, "\\x%02x", (guchar)*text++);
            continue;
        }
        if (changes_layout(c)) {
            g_string_append_printf(out, "\\u%04x", c);
        } else if (g_unichar_iscntrl(c) && c != '\t') {
            g_string_append_printf(out, "\\x%02x", c);
        } else {
            g_string_append_unichar(out, c);
        }
        text = g_utf8_next_char(text);
    }
    return g_string_free(out, false);
}

char *text_one_line(const char *text, size_t max_chars)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *out = g_string_new(NULL);
    for (const char *at = g_strstrip(valid); *at; at++) {
        if (!g_ascii_isspace(*at)) {
            g_string_append_c(out, *at);
        } else if (!g_ascii_isspace(at[1])) {
            g_string_append_c(out, ' ');
        }
    }
    if (max_chars > 0 && (size_t)g_utf8_strlen(out->str, -1) > max_chars) {
        g_string_truncate(out, g_utf8_offset_to_pointer(out->str, (glong)max_chars - 1) - out->str);
        g_string_append(out, "…");
    }
    return g_string_free(out, false);
}

static size_t edit_distance(const char *a, const char *b)
{
    size_t length = MIN(strlen(b), LONGEST_SUGGESTION);
    size_t row[LONGEST_SUGGESTION + 1];
    for (size_t j = 0; j <= length; j++) {
        row[j] = j;
    }
    for (size_t i = 0; a[i] && i < LONGEST_SUGGESTION; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (g_ascii_tolower(a[i]) != g_ascii_tolower(b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

const char *text_nearest(const char *word, const char *const *choices)
{
    const char *nearest = NULL;
    size_t least = MAX(2, strlen(word) / 2) + 1;
    for (const char *const *choice = choices; *choice; choice++) {
        size_t distance = edit_distance(word, *choice);
        if (distance < least) {
            least = distance;
            nearest = *choice;
        }
    }
    return nearest;
}

char *text_suggest(const char *word, const char *const *choices)
{
    const char *nearest = text_nearest(word, choices);
    g_autofree char *list = g_strjoinv(", ", (char **)choices);
    return nearest ? g_strdup_printf("did you mean \"%s\"? Choose from: %s", nearest, list)
                   : g_strdup_printf("choose from: %s", list);
}

int text_choice(const char *word, const char *const *choices)
{
    g_autofree char *bare = g_strstrip(g_strdup(word));
    for (int i = 0; choices[i]; i++) {
        if (g_ascii_strcasecmp(bare, choices[i]) == 0) {
            return i;
        }
    }
    return -1;
}

char *text_for_log(const char *text)
{
    g_autofree char *printable = text_printable(text);
    GString *out = g_string_new(printable);
    g_string_replace(out, "##[", "##\\x5b", 0);
    size_t indent = strspn(out->str, " \t");
    if (g_str_has_prefix(out->str + indent, "::")) {
        g_string_insert_c(out, (gssize)indent, '\\');
    }
    return g_string_free(out, false);
}
