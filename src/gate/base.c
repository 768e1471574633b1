#include "src/gate/base.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/git.h"

static const char *variable(const char *name)
{
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

static char *commit_of(const char *root, const char *name)
{
    g_autofree char *commit = g_strconcat(name, "^{commit}", NULL);
    return git_line(root, GIT_ARGS("rev-parse", "--verify", "-q", "--end-of-options", commit),
                    NULL);
}

static bool exists(const char *root, const char *name)
{
    g_autofree char *commit = commit_of(root, name);
    return commit != NULL;
}

static bool is_shallow(const char *root)
{
    g_autofree char *answer =
        git_line(root, GIT_ARGS("rev-parse", "--is-shallow-repository"), NULL);
    return g_strcmp0(answer, "false") != 0;
}

static char *branch_name(const char *root, const char *branch)
{
    g_autofree char *remote = g_strconcat("origin/", branch, NULL);
    return exists(root, remote) || !exists(root, branch) ? g_steal_pointer(&remote)
                                                         : g_strdup(branch);
}

/* GitHub checks out a commit that merges the pull request into its base. */
static bool is_github_merge(const char *root)
{
    g_autofree char *head = commit_of(root, "HEAD");
    const char *announced = variable("GITHUB_SHA");
    return exists(root, "HEAD^2") && (!announced || g_strcmp0(head, announced) == 0);
}

static char *default_name(const char *root)
{
    const char *github = variable("GITHUB_BASE_REF");
    if (github) {
        g_autofree char *name = branch_name(root, github);
        bool reachable = exists(root, name) && !is_shallow(root);
        return !reachable && is_github_merge(root) ? g_strdup("HEAD^1") : g_steal_pointer(&name);
    }
    /* A merged-results pipeline has the target's tip in HEAD, and says which commit that is. */
    const char *gitlab = variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA");
    gitlab = gitlab ? gitlab : variable("CI_MERGE_REQUEST_DIFF_BASE_SHA");
    if (gitlab) {
        return g_strdup(gitlab);
    }
    const char *branch = variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME");
    branch = branch ? branch : variable("CI_DEFAULT_BRANCH");
    if (branch) {
        return branch_name(root, branch);
    }
    static const char *const USUAL[] = {"origin/HEAD", "origin/main", "origin/master",
                                        "main",        "master",      NULL};
    const char *const *name = USUAL;
    while (*name && !exists(root, *name)) {
        name++;
    }
    return g_strdup(*name);
}

static bool find_merge_base(Base *base, const char *head, GError **error)
{
    const char *root = base->root;
    g_autofree char *tip = commit_of(root, base->name);
    if (!tip) {
        return fail(error,
                    "the base %s is not in this clone; check the name, or run `git fetch "
                    "origin BRANCH`%s",
                    base->name, is_shallow(root) ? " and " FETCH_ADVICE : "");
    }
    base->revision = git_line(root, GIT_ARGS("merge-base", tip, "HEAD"), NULL);
    if (!base->revision) {
        return fail(error, "HEAD and %s have no common ancestor %s", base->name,
                    is_shallow(root)
                        ? "in this shallow clone; " FETCH_ADVICE
                        : "here; give --base the branch that this change started from");
    }
    base->blind = g_strcmp0(base->revision, head) == 0 && is_shallow(root);
    return true;
}

Base *base_find(const Options *options, GError **error)
{
    g_autoptr(Base) base = g_new0(Base, 1);
    g_autofree char *top = git_line(".", GIT_ARGS("rev-parse", "--show-toplevel"), error);
    if (!top) {
        g_prefix_error(error, "a gate compares revisions, so run it in a git work tree: ");
        return NULL;
    }
    base->root = realpath(top, NULL);
    g_autofree char *head = commit_of(top, "HEAD");
    if (options->staged || (!head && !options->base)) {
        base->name = g_strdup(head ? "HEAD" : "the empty tree");
        base->revision =
            head ? g_strdup(head)
                 : git_line(top, GIT_ARGS("hash-object", "-t", "tree", "--stdin"), error);
        return base->revision ? g_steal_pointer(&base) : NULL;
    }
    base->name = options->base ? g_strdup(options->base) : default_name(top);
    if (!base->name) {
        fail(error, "cannot tell the default branch; give --base REF%s",
             is_shallow(top) ? ", and in this shallow clone first " FETCH_ADVICE : "");
        return NULL;
    }
    return find_merge_base(base, head, error) ? g_steal_pointer(&base) : NULL;
}

void base_free(Base *base)
{
    g_free(base->root);
    g_free(base->name);
    g_free(base->revision);
    g_free(base);
}
