/* `bugs init`: a first .bugs.yml, from what the map finds. */
#include <errno.h>
#include <glib/gstdio.h>
#include <stdio.h>

#include "base/error.h"
#include "base/text.h"
#include "src/audit/record_build.h"
#include "src/cli/commands.h"
#include "src/record/entry_kinds.h"
#include "src/report/output.h"

#define FIRST_BUDGET 300000
#define LONGEST_WORDS 120

/* Names come from the tree, and must hold nothing that YAML refuses or takes for a new line. */
static char *on_one_line(const char *text)
{
    g_autofree char *line = text_one_line(text, LONGEST_WORDS);
    g_autofree char *printable = text_printable(line);
    GString *kept = g_string_new(NULL);
    for (const char *at = printable; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        g_string_append_unichar(
            kept, c == ' ' || (g_unichar_isgraph(c) && !g_unichar_isspace(c)) ? c : '?');
    }
    return g_string_free(kept, false);
}

/* A JSON string is a YAML string too. */
static void append_name(GString *out, const char *name)
{
    g_autofree char *line = on_one_line(name);
    g_autoptr(cJSON) value = cJSON_CreateString(line);
    g_autofree char *quoted = json_print(value, false);
    g_string_append_printf(out, "name: %s\n", quoted);
}

static void append_kinds(GString *out, const GPtrArray *kinds, bool weak, const char *heading)
{
    list_each (const EntryKind, kind, kinds) {
        if (kind->weak != weak) {
            continue;
        }
        const RecordEntryPoint *first = kind->points->pdata[0];
        g_autofree char *name = on_one_line(kind->name);
        g_autofree char *path = on_one_line(first->path);
        g_string_append_printf(out, "%s  - %s, as in %s\n", heading, name, path);
        heading = "";
    }
}

/* The draft trusts nobody, since a verifier sets aside whatever a threat model excludes. */
static GString *draft_threat_model(const Record *record)
{
    g_autoptr(GPtrArray) kinds = record_entry_kinds(record);
    GString *out = g_string_new("threat_model: |\n");
    append_kinds(out, kinds, false, "  Input from these sources is untrusted:\n");
    append_kinds(out, kinds, true,
                 "  Input from these is untrusted wherever it can carry an outsider's data:\n");
    g_string_append_printf(out, "  All %sinput from outside the program is untrusted.\n",
                           kinds->len ? "other " : "");
    g_string_append(out, "  A bug is whatever lets such input corrupt memory, run code, pass a "
                         "check, leak data,\n  or crash or stall the program.");
    return out;
}

static void append_threat_model(GString *out, const Record *record)
{
    g_autoptr(GString) draft = draft_threat_model(record);
    if (record->threat_model) {
        g_autofree char *path = on_one_line(record->threat_model->path);
        g_string_append_printf(out,
                               "\n# The threat model is read from %s.\n# If that does not say who "
                               "is untrusted, use this draft in its place.\n# ",
                               path);
        g_string_replace(draft, "\n", "\n# ", 0);
    } else {
        g_string_append(
            out, "\n# A draft, from the input that the analysis found. Edit it, and say whom you "
                 "trust:\n# a bug that only they can reach is listed apart, and never blocks.\n");
    }
    g_string_append_printf(out, "%s\n", draft->str);
}

static void append_budget(GString *out, gint64 tokens)
{
    bool round = tokens % 1000 == 0;
    g_string_append_printf(out,
                           "\n# How many tokens of briefs an audit may send. The best functions "
                           "that fit are hunted.\nbudget: %" G_GINT64_FORMAT "%s\n",
                           round ? tokens / 1000 : tokens, round ? "k" : "");
}

static bool fail_exists(const char *path, GError **error)
{
    return fail(error, "%s exists, and is never overwritten; edit it, or remove it first", path);
}

/* file_write() would replace a file that appeared during the analysis. */
static bool write_new(const char *path, const char *text, GError **error)
{
    FILE *stream = fopen(path, "wxe");
    if (!stream && errno == EEXIST) {
        return fail_exists(path, error);
    }
    bool written = stream && fputs(text, stream) != EOF;
    if (stream && fclose(stream) == 0 && written) {
        return true;
    }
    fail(error, "cannot write %s: %s; check the folder's permissions and free space", path,
         g_strerror(errno));
    if (stream) {
        g_remove(path);
    }
    return false;
}

static bool write_config(const Options *options, const char *root, GError **error)
{
    g_autofree char *path = g_build_filename(root, CONFIG_NAME, NULL);
    GStatBuf status;
    if (g_lstat(path, &status) == 0) {
        return fail_exists(path, error);
    }
    const char *const whole[] = {root, NULL};
    g_autoptr(Workspace) workspace = workspace_open(options, whole, NULL, error);
    if (!workspace || !workspace_analyse(workspace, NULL, error)) {
        return false;
    }
    workspace_rank(workspace, NULL);
    g_autoptr(Record) record = record_new(workspace, RUN_MAP);
    g_autoptr(GString) text = g_string_new(NULL);
    append_name(text, workspace_system_name(workspace));
    append_threat_model(text, record);
    append_budget(text, options->budget ? options->budget : FIRST_BUDGET);
    g_autofree char *message = g_strdup_printf(
        "Wrote %s. Check its threat model; `bugs --dry-run` then shows what an audit would send.\n",
        path);
    return write_new(path, text->str, error) && output_print_source(message, error);
}

Status cmd_init(const Options *options, GError **error)
{
    if (*options->arguments || options->config || *options->outputs || options->dry_run) {
        fail(error, "init writes " CONFIG_NAME
                    " at the root, and takes no scope, --config, -o or --dry-run; choose the "
                    "project with -C DIR");
        return STATUS_USAGE;
    }
    g_autofree char *root = scope_find_root(NO_WORDS, NULL, error);
    return root && write_config(options, root, error) ? STATUS_OK : STATUS_USAGE;
}
