/* YAML as a tree whose nodes know their file and line, so that every complaint can point there. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define YAML_MAX_DEPTH 32
#define YAML_MAX_NODES 200000 /* after aliases are expanded */
#define YAML_MAX_TEXT (16 << 20)

typedef enum {
    YAML_EMPTY,
    YAML_TEXT,
    YAML_LIST,
    YAML_MAP,
} YamlKind;

typedef struct Yaml {
    YamlKind kind;
    const char *file;
    unsigned line;
    char *key;  /* set on the members of a map */
    char *text; /* set on YAML_TEXT */
    struct Yaml **items;
    unsigned count;
} Yaml;

/* One document; an empty one is YAML_EMPTY. A repeated key is an error. `file` is for messages. */
Yaml *yaml_parse(const char *text, const char *file, GError **error);
void yaml_tree_free(Yaml *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Yaml, yaml_tree_free)

/* The member `key` of `map`. NULL if `map` is NULL, or the member is absent or empty. */
const Yaml *yaml_get(const Yaml *map, const char *key);
const char *yaml_string(const Yaml *map, const char *key, const char *fallback);

/* Sets `error` to "FILE:LINE: message" and returns false. */
bool yaml_fail(const Yaml *node, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* These accept a NULL or empty node, and then leave `out` alone. */
bool yaml_expect(const Yaml *node, YamlKind kind, GError **error);
bool yaml_to_number(const Yaml *node, double *out, GError **error);
bool yaml_to_bool(const Yaml *node, bool *out, GError **error);
bool yaml_to_choice(const Yaml *node, const char *const *choices, int *out, GError **error);

/* Fails, suggesting the nearest, unless `map` is a map with no key beyond `keys`. */
bool yaml_check_keys(const Yaml *map, const char *const *keys, GError **error);

/* A list of texts, or one text as a list of one. Empty for a NULL node; NULL on error. */
GStrv yaml_to_strings(const Yaml *node, GError **error);
