/* Finds the paragraph that says what a file is for, among the banners and licences at its top. */
#include "analyzers/frontend/lower/lowering.h"

#define MAX_DOC 600

static bool is_legal_notice(const char *paragraph)
{
    static const char *const MARKS[] = {"copyright", "license",     "licence",    "spdx-",
                                        "warrant",   "redistribut", "permission", "all rights",
                                        "(c)",       "-*-",         "go:build",   "+build",
                                        "eslint",    "@flow",       "/bin/"};
    g_autofree char *lower = g_ascii_strdown(paragraph, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(MARKS); i++) {
        if (strstr(lower, MARKS[i])) {
            return true;
        }
    }
    return false;
}

/* The comment's lines without their marks. Banners and blank lines become paragraph breaks. */
static void append_prose(GString *prose, const char *text, Span comment)
{
    g_autofree char *copy = g_strndup(text + comment.start, MIN(comment.end - comment.start, 4096));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(copy), "\n", -1);
    for (char **line = lines; *line; line++) {
        char *start = *line + strspn(*line, " \t/*#!=-");
        size_t length = strlen(start);
        while (length > 0 && strchr(" \t/*=-", start[length - 1])) {
            length--;
        }
        start[length] = '\0';
        bool has_words = strpbrk(start, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
        g_string_append_c(g_string_append(prose, has_words ? start : ""), has_words ? ' ' : '\n');
    }
}

StringId leading_comment(Builder *builder, const char *text, const GArray *regions, uint32_t end)
{
    g_autoptr(GString) prose = g_string_new(NULL);
    uint32_t previous_end = 0;
    for (guint i = 0; i < regions->len && prose->len < 8192; i++) {
        Region region = g_array_index(regions, Region, i);
        if (region.kind != REGION_COMMENT || region.span.start > end) {
            break;
        }
        g_string_append(prose, region.span.start > previous_end + 1 ? "\n" : "");
        append_prose(prose, text, region.span);
        previous_end = region.span.end;
    }
    g_auto(GStrv) paragraphs = g_strsplit(prose->str, "\n", -1);
    for (char **paragraph = paragraphs; *paragraph; paragraph++) {
        if (strchr(g_strstrip(*paragraph), ' ') && !is_legal_notice(*paragraph)) {
            const char *cut = NULL;
            g_utf8_validate_len(*paragraph, MIN(strlen(*paragraph), MAX_DOC), &cut);
            return builder_name_sized(builder, *paragraph, (size_t)(cut - *paragraph));
        }
    }
    return 0;
}
