/* The commands. Each returns its exit status, and sets `error` only with STATUS_USAGE. */
#pragma once

#include "analyzers/query/look.h"
#include "base/json.h"
#include "src/cli/options.h"
#include "src/project/workspace.h"

Status cmd_audit(const Options *options, GError **error);
Status cmd_gate(const Options *options, GError **error);
Status cmd_brief(const Options *options, GError **error);
Status cmd_triage(const Options *options, GError **error);
Status cmd_recheck(const Options *options, GError **error);
Status cmd_report(const Options *options, GError **error);
Status cmd_baseline(const Options *options, GError **error);
Status cmd_init(const Options *options, GError **error);
Status cmd_status(const Options *options, GError **error);
Status cmd_merge(const Options *options, GError **error);
Status cmd_doctor(const Options *options, GError **error);
Status cmd_look(const Options *options, GError **error);

/* Analyses a workspace no further than look-ups with that need require. */
bool look_prepare(Workspace *workspace, LookNeed need, GError **error);

/* The answer to a verifier's `prompt` on the finding `id`, or NULL if there is none yet. */
typedef const cJSON *VerdictSource(const char *id, const char *prompt, void *data);

/* `bugs triage` for a caller that has the answers (of ClaimFile *) and the verdicts in memory. */
Status cmd_triage_answers(const Options *options, const GPtrArray *files, VerdictSource *verdict_on,
                          void *data, GError **error);

#define NO_WORDS ((const char *const[]){NULL})
