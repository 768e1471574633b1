/* Runs git in a repository that is not trusted: no hook, monitor or pager can start, and nothing
 * is fetched unasked.
 * Use plumbing that leaves the working tree alone, since comparing with it runs clean filters. */
#pragma once

#include "base/process.h"

/* Runs `git ARGUMENTS...` in `directory`. `limits` may be NULL, or give input, timeout and output
 * limit. NULL only when git could not be started. */
ProcessResult *git_run(const char *directory, const char *const *arguments, const Process *limits,
                       GError **error);

/* Why git failed, on one line. */
char *git_complaint(const ProcessResult *result);

/* The repository that git has refused because another user owns it, or NULL. */
char *git_distrusted_folder(const ProcessResult *result);

/* What a successful git printed. A failure is an error that holds git's own message. */
GString *git_output(const char *directory, const char *const *arguments, GError **error);

/* git_output() with every filter emptied, for a command that compares with the working tree. */
GString *git_without_filters(const char *root, const char *const *arguments, GError **error);

/* Like git_output(), for an answer of one line. */
char *git_line(const char *directory, const char *const *arguments, GError **error);

/* In a partial clone, has its own remote send the blobs `ids`, which stand one to a line. Fails in
 * any other, where the repository's configuration names a program for a fetch to run, and where git
 * takes settings from a file in the work tree. `root` has no links in it. */
bool git_fetch_blobs(const char *root, const char *ids, GError **error);

/* Set, and empty, for git: --config-env can blank a key with it, even one that holds a "=". */
#define GIT_EMPTY_VARIABLE "BUGS_EMPTY"

#define GIT_ARGS(...) ((const char *const[]){__VA_ARGS__, NULL})
