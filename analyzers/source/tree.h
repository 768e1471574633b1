/* The inside of a SourceTree, for the code that builds it and for the indexer. */
#pragma once

#include "analyzers/source/source.h"

typedef struct {
    SourceFile file;
    SourceFile alone;    /* `file` as it was before it was parsed, or judged by other files */
    const char *refusal; /* why its text is not to be had, or NULL */
    bool pinned;
    uint64_t checksum; /* of the pinned text */
} TreeEntry;

struct SourceTree {
    char *root;
    int root_descriptor;
    GHashTable *overrides;
    const SourceTree *sibling;
    TreeEntry *entries;
    uint32_t count;
    GHashTable *ids; /* path -> FileId */
    GStringChunk *strings;
    char *warning;
    bool package_caches_closed; /* see packages_close_caches() */
};

/* Like source_tree_load(), with a bare reason for an error: "a binary file". */
char *source_tree_read(const SourceTree *tree, FileId file, size_t *length, GError **error);

/* From now on the file must read as `text`. Threads may pin different files at once. */
void source_tree_pin(SourceTree *tree, FileId file, const char *text, size_t length);

/* The sibling's file of this path, if it is the same file; else NONE. */
FileId source_tree_in_sibling(const SourceTree *tree, FileId file);

/* Takes on what parsing has told the sibling of that same file. */
void source_tree_pin_like_sibling(SourceTree *tree, FileId file);

/* Records why a product file has no facts. */
void source_tree_fail(SourceTree *tree, FileId file, const char *reason);

/* Bytes from outside the tree, decoded as its own files are. NULL if they are binary. */
Source *source_decode(GBytes *bytes, LanguageId language);
