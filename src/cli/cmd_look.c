#include <errno.h>
#include <stdio.h>

#include "analyzers/query/look.h"
#include "analyzers/query/repeats.h"
#include "base/error.h"
#include "base/file.h"
#include "src/cli/commands.h"
#include "src/hunt/selection.h"
#include "src/project/workspace.h"
#include "src/report/output.h"
#include "src/report/report.h"

#define TRANSCRIPT_LIMIT (64 * MIB)

/* An outside agent's conversation is not ours to see, so a file stands in for it. */
static bool print_what_is_new(const char *transcript, const char *answer, GError **error)
{
    g_autofree char *earlier = g_file_test(transcript, G_FILE_TEST_EXISTS)
                                   ? file_read_argument(transcript, TRANSCRIPT_LIMIT, error)
                                   : g_strdup("");
    if (!earlier) {
        return false;
    }
    g_autofree char *text = repeats_remove(answer, earlier);
    /* Appended, so that look-ups which run side by side lose nothing of each other's. */
    FILE *file = fopen(transcript, "ae");
    bool written = file && fputs(text, file) >= 0;
    if (!(file && fclose(file) == 0 && written)) {
        return fail(error, "cannot add to %s: %s; give --transcript a file that can be written",
                    transcript, g_strerror(errno));
    }
    return output_print_source(text, error);
}

static bool print_answer(const Options *options, const Look *look, cJSON *answer, GError **error)
{
    if (options->format == FORMAT_JSON) {
        g_autofree char *json = render_json(answer, false);
        return output_print(json, error);
    }
    g_autofree char *text = look_text(look, answer);
    return options->transcript ? print_what_is_new(options->transcript, text, error)
                               : output_print_source(text, error);
}

bool look_prepare(Workspace *workspace, LookNeed need, GError **error)
{
    workspace->skips_flows = need < LOOK_NEEDS_FLOWS;
    workspace->use_history &= need == LOOK_NEEDS_RANKING;
    return workspace_analyse(workspace, need == LOOK_NEEDS_RANKING ? selection_foresee : NULL,
                             error);
}

Status cmd_look(const Options *options, GError **error)
{
    if (g_strv_length(options->arguments) < 2) {
        fail(error, "look takes a verb and one argument, as in `bugs look callers main`; "
                    "`bugs --help` lists the verbs");
        return STATUS_USAGE;
    }
    if (*options->outputs || (options->format != FORMAT_TEXT && options->format != FORMAT_JSON)) {
        fail(error,
             "look prints text or JSON to standard output; use --format json, or redirect it");
        return STATUS_USAGE;
    }
    g_autoptr(Workspace) workspace = workspace_open(options, NO_WORDS, NULL, error);
    const char *verb = options->arguments[0];
    if (!workspace || !look_prepare(workspace, look_need(verb), error)) {
        return STATUS_USAGE;
    }
    Look look = {workspace->analysis, workspace->ranking,
                 options->transcript ? LOOK_MODEL_LIMIT : 0};
    g_autofree char *argument = g_strjoinv(" ", options->arguments + 1);
    g_autoptr(cJSON) answer = look_up(&look, verb, argument, error);
    return answer && print_answer(options, &look, answer, error) ? STATUS_OK : STATUS_USAGE;
}
