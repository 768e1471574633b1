#include "src/gate/weakened.h"

#include <string.h>

#include "analyzers/compare/clause_words.h"
#include "analyzers/text/stable_hash.h"
#include "base/git.h"
#include "base/text.h"
#include "rules/loader/secrets.h"

#define LONGEST_CHECK 120
#define LONGEST_SUBJECT 72
#define MAX_BLAMES 20
#define BLAME_SECONDS 5

static const TokenizedFile *file_today(const Gate *gate, const Weakening *weakening)
{
    const Workspace *workspace = gate->audit->workspace;
    FileId file = program_function_file(workspace->analysis->program, weakening->function);
    return tokenized_files_open(workspace->tokenized_files, file, NULL);
}

/* NULL if the file that held the check is not touched: a constant has changed. */
static const Touched *touched_then(const Gate *gate, const Weakening *weakening)
{
    list_each (const Touched, touched, gate->change->touched) {
        if (touched->before &&
            (uint32_t)hash_text(touched->old_path) == weakening->old_function.path) {
            return touched;
        }
    }
    return NULL;
}

uint32_t weakened_line(const Gate *gate, const Weakening *weakening)
{
    if (weakening->line) {
        return weakening->line;
    }
    const Touched *touched = touched_then(gate, weakening);
    uint32_t line = touched && touched->diff ? diff_line_after(touched->diff, weakening->old_line)
                                             : weakening->old_line;
    const Program *program = gate->audit->workspace->analysis->program;
    Lines lines = lines_of_function(program, weakening->function);
    return line >= lines.first && line <= lines.last + 1
               ? MIN(line, lines.last)
               : line_of_function(program, weakening->function);
}

static char *code_at(const TokenizedFile *tokenized, uint32_t offset)
{
    Range range = tokenized && offset != NONE
                      ? tokenized_statements(tokenized, (Span){offset, offset + 1})
                      : (Range){0};
    if (range.count == 0) {
        return g_strdup("");
    }
    const Statement *statement = &tokenized->statements.at[range.first];
    g_autofree char *code = g_strndup(tokenized->source->text + statement->span.start,
                                      statement->span.end - statement->span.start);
    secrets_mask(code);
    return text_one_line(code, LONGEST_CHECK);
}

char *weakened_text(const Gate *gate, const Weakening *weakening)
{
    const Touched *touched = touched_then(gate, weakening);
    const TokenizedFile *today = file_today(gate, weakening);
    g_autofree char *old = code_at(touched ? touched->before : today, weakening->old_offset);
    g_autofree char *left = code_at(weakening->line ? today : NULL, weakening->offset);
    if (weakening->old_offset == NONE) {
        return g_strdup_printf(
            "an attribute that guarded `%s` is removed or changed",
            name_of_function(gate->audit->workspace->analysis->program, weakening->function));
    }
    switch (weakening->kind) {
    case WEAKENING_BYPASSED:
        return g_strdup_printf("the check `%s` no longer comes before all that it guarded", old);
    case WEAKENING_ABORTS:
        return g_strdup_printf("the check `%s` has become an assertion, which input can fail", old);
    case WEAKENING_LOOSENED:
    case WEAKENING_REPLACED:
        if (g_str_equal(old, left) && weakening->is_reversed) {
            return g_strdup_printf("the check `%s` no longer turns a value away", old);
        }
        if (g_str_equal(old, left)) {
            return g_strdup_printf("the check `%s` %s, since a value in it has changed", old,
                                   weakening->kind == WEAKENING_LOOSENED ? "lets more pass"
                                                                         : "may let more pass");
        }
        return g_strdup_printf(weakening->kind == WEAKENING_LOOSENED
                                   ? "the check `%s` is loosened to `%s`"
                                   : "the check `%s` is replaced by `%s`, which may let more pass",
                               old, left);
    default:
        return g_strdup_printf("the check `%s` is removed", old);
    }
}

/* The commit that last wrote a line of the base, or NULL if history does not reach so far. */
static char *commit_of_line(const Base *base, const char *path, uint32_t line)
{
    g_autofree char *range = g_strdup_printf("-L%u,%u", line, line);
    const char *const *arguments =
        GIT_ARGS("blame", "--porcelain", "--no-textconv", "--ignore-revs-file=", "-w", "-M", range,
                 base->revision, "--", path);
    g_autoptr(ProcessResult) result =
        git_run(base->root, arguments, &(Process){.timeout = BLAME_SECONDS}, NULL);
    if (!result || !process_succeeded(result) || strstr(result->out->str, "\nboundary\n")) {
        return NULL;
    }
    return g_strndup(result->out->str, strspn(result->out->str, "0123456789abcdef"));
}

static void name_fix(const Gate *gate, const Weakening *weakening, RecordWeakened *noted)
{
    const Touched *touched = touched_then(gate, weakening);
    g_autofree char *commit =
        commit_of_line(gate->base, touched ? touched->old_path : noted->path, weakening->old_line);
    g_autofree char *message =
        commit ? git_line(gate->base->root, GIT_ARGS("log", "-1", "--format=%s%n%b", commit, "--"),
                          NULL)
               : NULL;
    if (!message || !name_is_listed(message, WORDS_SECURITY)) {
        return;
    }
    *strchrnul(message, '\n') = '\0';
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    g_autofree char *subject = text_one_line(valid, LONGEST_SUBJECT);
    g_autofree char *text = g_strdup_printf("%s; the security fix %.12s added it: \"%s\"",
                                            noted->text, commit, subject);
    node_set_text(&noted->text, text);
    node_set_text(&noted->commit, commit);
}

static int by_place(const void *a, const void *b)
{
    const RecordWeakened *x = *(const RecordWeakened *const *)a;
    const RecordWeakened *y = *(const RecordWeakened *const *)b;
    int order = strcmp(x->path, y->path);
    return order ? order : (int)x->line - (int)y->line;
}

void weakened_describe(const Gate *gate)
{
    const Workspace *workspace = gate->audit->workspace;
    const GArray *weakenings = gate->comparison->weakenings;
    GPtrArray *list = gate->audit->record->gate->weakened = nodes_new();
    g_autoptr(GHashTable) told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < weakenings->len; i++) {
        const Weakening *weakening = &g_array_index(weakenings, Weakening, i);
        FileId file = program_function_file(workspace->analysis->program, weakening->function);
        const char *path = source_tree_file(workspace->analysis->tree, file)->path;
        g_autofree char *text = weakened_text(gate, weakening);
        uint32_t line = weakened_line(gate, weakening);
        /* One statement may hold several tests. */
        if (!scope_contains(workspace->scope, path) ||
            !g_hash_table_add(told, g_strdup_printf("%s %u %s", path, line, text))) {
            continue;
        }
        RecordWeakened *noted = nodes_add(list, &SCHEMA_WEAKENED);
        node_set_text(&noted->path, path);
        node_set_text(&noted->text, text);
        noted->line = line;
        if (!workspace->options->no_history && list->len <= MAX_BLAMES) {
            name_fix(gate, weakening, noted);
        }
    }
    g_ptr_array_sort(list, by_place);
}
