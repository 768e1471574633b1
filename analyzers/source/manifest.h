/* What manifests and lock files say: a package's own name, and what it depends on.
 *
 * These files are the audited tree's, so anything may stand in them. One that cannot be read or
 * parsed says nothing. */
#pragma once

#include "analyzers/source/source.h"

#include "analyzers/language/traits.h"

/* Whether `path` is that of a manifest or a lock file. */
bool manifest_is_path(const char *path);

/* The name that a Cargo.toml, go.mod, package.json or pyproject.toml gives its package, or NULL. */
char *manifest_package_name(const SourceTree *tree, FileId file);

/* What people call the package in `folder` ("" for the root), or NULL. */
char *manifest_package_in(const SourceTree *tree, const char *folder);

/* As the tree states it: nothing here is fit for a path until it has been checked. */
typedef struct {
    Ecosystem ecosystem;
    char *name;
    char *version;  /* NULL if the file does not fix one */
    char *revision; /* the commit, for one that comes from a git repository; else NULL */
    char *folder;   /* of the file that names it; "" for the root */
} Dependency;

/* Of Dependency *, those of lock files first. Those that are named by a path are
 * left out. A lock file takes the place of the manifests beside it and below it. */
GPtrArray *manifest_dependencies(const SourceTree *tree);
