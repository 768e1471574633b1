/* The source of the tree's dependencies, where it is vendored or in a package cache.
 *
 * This is the only way to text outside the root. The environment says where the caches are. The
 * tree only says which package: its words never become a path unchecked, and no link is followed
 * below a cache or the root. */
#pragma once

#include "analyzers/source/file_roles.h"
#include "analyzers/source/manifest.h"

/* How the path of a dependency's file starts, wherever it is shown:
 * "dependency:serde@1.0.9/src/lib.rs". */
#define DEPENDENCY_PREFIX "dependency:"

typedef struct {
    Ecosystem ecosystem;
    char *name;
    char *version;
    char *base;   /* absolute: the root, or a folder that the environment names */
    char *folder; /* below `base` */
    char
        *record; /* below `folder`: the list of its files, where packages share a folder; or NULL */
} Package;

/* Of Package *: each dependency that is on disk, once, in the order of manifest_dependencies(). */
GPtrArray *packages_find(const SourceTree *tree);

/* From now on, only copies below the root are found. For a tree whose manifests a stranger may have
 * written: they could name any private package that is in a cache. */
void packages_close_caches(SourceTree *tree);
bool packages_caches_closed(const SourceTree *tree);

/* Of char *, sorted: its source files, less tests, examples and the packages inside it. */
GPtrArray *package_files(const Package *package, const FileRoles *roles);

/* One of package_files(), as it is stored. NULL if it cannot be read or is too large. */
GBytes *package_read(const Package *package, const char *file);

/* The same, decoded. Its credentials are not masked yet. */
Source *package_load(const Package *package, const char *file);
