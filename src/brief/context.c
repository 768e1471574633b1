#include "src/brief/context.h"

#include <string.h>

#include "base/text.h"
#include "llm/model.h"

#define MAX_LINE_BYTES 240
#define MAX_GAPS_LISTED 5

/* For a section's heading and its note of what was left out. */
#define SECTION_OVERHEAD 45

/* In the order shown, which is that of their use to a reviewer. */
static const struct {
    const char *title;
    const char *look_up; /* that gives the rest */
    unsigned percent;    /* of the budget */
    unsigned most;       /* entries; a long list is not read */
    void (*fill)(Section *section, const Subject *subject);
} SECTIONS[] = {
    {"Shortest chains of calls from where input enters", "callers NAME --depth 3", 9, 10,
     section_chains},
    {"Who else writes and reads the fields used here", "field NAME", 20, 20, section_fields},
    {"Helpers that check, parse or release", "def NAME", 22, 12, section_helpers},
    {"Callers elsewhere", "callers NAME", 16, 16, section_callers},
    {"Other functions called", "callees NAME", 8, 24, section_callees},
    {"Other implementations of the same methods", "impls NAME", 7, 6, section_siblings},
    {"Types and constants from elsewhere", "def NAME", 8, 14, section_types},
    {"Flows of input (\"check seen\" does not mean safe)", "flows PATH", 10, 12, section_flows},
};

typedef struct {
    GString *forms[2]; /* terse, which may be NULL, and full */
    const GString *chosen;
} Entry;

static void entry_free(void *data)
{
    Entry *entry = data;
    for (size_t i = 0; i < G_N_ELEMENTS(entry->forms); i++) {
        if (entry->forms[i]) {
            g_string_free(entry->forms[i], true);
        }
    }
    g_free(entry);
}

bool section_has_room(Section *section)
{
    section->unmade += section->entries->len == section->most;
    return section->entries->len < section->most;
}

void section_add(Section *section, GString *full, GString *terse)
{
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){{terse, full}};
    g_ptr_array_add(section->entries, entry);
}

static gint64 cost_of(const GString *text)
{
    return text ? llm_estimate_tokens(text->str) : 0;
}

static bool try_form(Entry *entry, const GString *form, gint64 *tokens)
{
    gint64 cost = cost_of(form) - cost_of(entry->chosen);
    if (!form || cost > *tokens) {
        return false;
    }
    *tokens -= cost;
    entry->chosen = form;
    return true;
}

/* The best entries in full take up to two thirds; the rest goes to naming as many as can be. */
static gint64 spend(const Section *section, gint64 tokens)
{
    gint64 for_names = tokens / 3;
    tokens -= for_names;
    for (guint i = 0; i < section->entries->len; i++) {
        Entry *entry = section->entries->pdata[i];
        if (!try_form(entry, entry->forms[1], &tokens) && !entry->chosen) {
            try_form(entry, entry->forms[0], &tokens);
        }
    }
    tokens += for_names;
    for (guint i = 0; i < section->entries->len; i++) {
        Entry *entry = section->entries->pdata[i];
        if (!entry->chosen) {
            try_form(entry, entry->forms[entry->forms[0] ? 0 : 1], &tokens);
        }
    }
    for (guint i = 0; i < section->entries->len; i++) {
        Entry *entry = section->entries->pdata[i];
        try_form(entry, entry->forms[1], &tokens);
    }
    return tokens;
}

static void append_section(GString *text, const Section *section, size_t position)
{
    unsigned left_out = section->unmade;
    if (section->entries->len > 0) {
        g_string_append_printf(text, "\n%s:\n", SECTIONS[position].title);
    }
    for (guint i = 0; i < section->entries->len; i++) {
        const Entry *entry = section->entries->pdata[i];
        left_out += !entry->chosen;
        g_string_append(text, entry->chosen ? entry->chosen->str : "");
    }
    if (left_out > 0) {
        g_string_append_printf(text, "[%u left out for size; look up `%s`]\n", left_out,
                               SECTIONS[position].look_up);
    }
}

static void append_parse_gaps(GString *text, const Subject *subject, FileId file)
{
    const Facts *facts = program_facts(subject->briefer->program, file);
    g_autofree char *path = subject_path(subject, file);
    if (!facts) {
        g_string_append_printf(
            text, "%s was not analysed, so nothing is known of its surroundings.\n", path);
        return;
    }
    unsigned count = 0;
    for (uint32_t i = 0; i < facts->regions.count; i++) {
        const Region *region = &facts->regions.at[i];
        uint32_t line = region->kind == REGION_ERROR ? facts_line(facts, region->span.start) : 0;
        if (line && subject_shows(subject, file, line) && count++ < MAX_GAPS_LISTED) {
            g_string_append_printf(text, count == 1 ? "Parsing failed at line %u" : ", %u", line);
        }
    }
    if (count > 0) {
        g_string_append_printf(text, "%s of %s, so calls there may be missing.\n",
                               count > MAX_GAPS_LISTED ? " and more" : "", path);
    }
}

static GString *preamble(const Subject *subject)
{
    GString *text =
        g_string_new("Static analysis found what follows. It misses calls that are made "
                     "through macros, reflection or values of unknown type, and marks "
                     "with ? a call that it matched by name alone.\n");
    for (guint i = 0; i < subject->lines->len; i++) {
        append_parse_gaps(text, subject, g_array_index(subject->lines, Lines, i).file);
    }
    return text;
}

char *context_write(const Subject *subject, size_t tokens)
{
    g_autoptr(GString) text = preamble(subject);
    gint64 left = (gint64)tokens - cost_of(text);
    Section sections[G_N_ELEMENTS(SECTIONS)];
    for (size_t i = 0; i < G_N_ELEMENTS(SECTIONS); i++) {
        sections[i] = (Section){g_ptr_array_new_with_free_func(entry_free), SECTIONS[i].most};
        if (left >= 2 * SECTION_OVERHEAD) {
            SECTIONS[i].fill(&sections[i], subject);
            left -= sections[i].entries->len > 0 ? SECTION_OVERHEAD : 0;
        }
    }
    /* The second round shares out what the first left, and the last gives it to whoever can use it.
     */
    for (int round = 0; round < 3 && left > 0; round++) {
        gint64 whole = left;
        for (size_t i = 0; i < G_N_ELEMENTS(SECTIONS); i++) {
            gint64 share = round < 2 ? whole * SECTIONS[i].percent / 100 : left;
            left -= share - spend(&sections[i], share);
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(SECTIONS); i++) {
        append_section(text, &sections[i], i);
        g_ptr_array_unref(sections[i].entries);
    }
    return g_strdup(left < 0 ? "" : text->str);
}

void append_place(GString *text, const Subject *subject, FileId file, uint32_t line)
{
    g_autofree char *path = subject_path(subject, file);
    if (subject->lines->len == 1 && g_array_index(subject->lines, Lines, 0).file == file) {
        g_string_append_printf(text, "line %u", line);
    } else {
        g_string_append_printf(text, "%s:%u", path, line);
    }
}

void append_function(GString *text, const Subject *subject, FunctionId function)
{
    const Program *program = subject->briefer->program;
    g_autofree char *name = subject_name(subject, function);
    g_string_append_printf(text, "%s (", name);
    append_place(text, subject, program_function_file(program, function),
                 line_of_function(program, function));
    g_string_append_c(text, ')');
}

void append_use(GString *text, const Subject *subject, FunctionId function, uint32_t line,
                bool code)
{
    FileId file = program_function_file(subject->briefer->program, function);
    g_autofree char *name = subject_name(subject, function);
    append_place(text, subject, file, line);
    g_string_append_printf(text, " in %s", name);
    if (code) {
        g_autofree char *shown = shelf_line(subject->briefer->shelf, file, line);
        g_string_append_printf(text, ": %s", shown);
    }
}

void append_lines(GString *text, const Subject *subject, Lines lines)
{
    const Source *source = shelf_source(subject->briefer->shelf, lines.file, NULL);
    for (uint32_t line = lines.first; source && line <= lines.last; line++) {
        g_autofree char *code = source_lines(source, line, line);
        g_autofree char *cut =
            strlen(code) > MAX_LINE_BYTES ? text_one_line(code, MAX_LINE_BYTES) : NULL;
        if (*g_strchomp(code)) {
            g_string_append_printf(text, "%u| %s\n", line, cut ? cut : code);
        }
    }
}
