#include "analyzers/source/manifest.h"

#include <string.h>

#include "analyzers/source/folder.h"
#include "analyzers/source/toml.h"
#include "base/json.h"

/* ---- Formats that are read line by line ---- */

static GStrv words_of(const char *line)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_auto(GStrv) parts = g_strsplit_set(line, " \t\"`", -1);
    for (char **part = parts; *part; part++) {
        if (**part) {
            g_strv_builder_add(words, *part);
        }
    }
    return g_strv_builder_end(words);
}

/* {"module": [[path]], "require": [[path, version]...], "replace": [[path, "=>", path...]...]} */
static cJSON *parse_go_mod(const char *text)
{
    static const char *const DIRECTIVES[] = {"module", "require", "replace", NULL};
    cJSON *document = cJSON_CreateObject();
    for (const char *const *directive = DIRECTIVES; *directive; directive++) {
        cJSON_AddArrayToObject(document, *directive);
    }
    g_autofree char *block = NULL;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        char *comment = strstr(*line, "//");
        if (comment) {
            *comment = '\0';
        }
        bool opens = g_str_has_suffix(g_strchomp(*line), "(");
        g_auto(GStrv) words = words_of(g_strdelimit(*line, "(", ' '));
        if (!words[0]) {
            continue;
        }
        if (opens || g_str_equal(words[0], ")")) {
            g_free(block);
            block = opens ? g_strdup(words[0]) : NULL;
            continue;
        }
        cJSON *rows = json_get(document, block ? block : words[0]);
        char **row = block ? words : words + 1;
        if (rows && *row) {
            cJSON_AddItemToArray(
                rows, cJSON_CreateStringArray((const char *const *)row, (int)g_strv_length(row)));
        }
    }
    return document;
}

static cJSON *parse_lines(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    return cJSON_CreateStringArray((const char *const *)lines, (int)g_strv_length(lines));
}

static cJSON *parse_json(const char *text)
{
    return json_parse(text, NULL);
}

static const char *word_of_row(const cJSON *row, int position)
{
    return cJSON_GetStringValue(cJSON_GetArrayItem(row, position));
}

/* ---- Names ---- */

static const char *cargo_name(const cJSON *document)
{
    return json_string(json_get(document, "package"), "name", NULL);
}

static const char *go_name(const cJSON *document)
{
    return word_of_row(cJSON_GetArrayItem(json_get(document, "module"), 0), 0);
}

static const char *npm_name(const cJSON *document)
{
    return json_string(document, "name", NULL);
}

static const char *python_name(const cJSON *document)
{
    const cJSON *poetry = json_get(json_get(document, "tool"), "poetry");
    return json_string(json_get(document, "project"), "name", json_string(poetry, "name", NULL));
}

/* ---- Dependencies ---- */

typedef struct {
    GPtrArray *all;
    Ecosystem ecosystem;
    const char *folder;
} DependencyList;

static void dependency_free(void *data)
{
    Dependency *dependency = data;
    g_free(dependency->name);
    g_free(dependency->version);
    g_free(dependency->revision);
    g_free(dependency->folder);
    g_free(dependency);
}

static void add(DependencyList *list, const char *name, const char *version, const char *revision)
{
    if (name && *name) {
        Dependency *dependency = g_new(Dependency, 1);
        *dependency = (Dependency){list->ecosystem, g_strdup(name), g_strdup(version),
                                   g_strdup(revision), g_strdup(list->folder)};
        g_ptr_array_add(list->all, dependency);
    }
}

/* A package with no source is the workspace's own, or named by a path. */
static void list_cargo_lock(DependencyList *list, const cJSON *document)
{
    const cJSON *package = NULL;
    cJSON_ArrayForEach (package, json_get(document, "package")) {
        const char *source = json_string(package, "source", NULL);
        const char *version = json_string(package, "version", NULL);
        if (source && version) {
            const char *hash = g_str_has_prefix(source, "git+") ? strrchr(source, '#') : NULL;
            add(list, json_string(package, "name", NULL), version, hash ? hash + 1 : NULL);
        }
    }
}

/* A replacement with no version is a path. */
static void list_go_mod(DependencyList *list, const cJSON *document)
{
    g_autoptr(GHashTable) replaced = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    cJSON *row = NULL;
    cJSON_ArrayForEach (row, json_get(document, "replace")) {
        bool any_version = g_strcmp0(word_of_row(row, 1), "=>") == 0;
        char *key =
            g_strjoin(" ", word_of_row(row, 0), any_version ? NULL : word_of_row(row, 1), NULL);
        g_hash_table_insert(replaced, key, cJSON_GetArrayItem(row, any_version ? 2 : 3));
    }
    cJSON_ArrayForEach (row, json_get(document, "require")) {
        g_autofree char *key = g_strjoin(" ", word_of_row(row, 0), word_of_row(row, 1), NULL);
        const cJSON *name = g_hash_table_lookup(replaced, key);
        if (!name) {
            name = g_hash_table_lookup(replaced, word_of_row(row, 0));
        }
        if (!name) {
            name = row->child;
        }
        if (name->next) {
            add(list, name->valuestring, name->next->valuestring, NULL);
        }
    }
}

/* The keys are places: "node_modules/a/node_modules/@b/c". */
static void list_npm_lock(DependencyList *list, const cJSON *document)
{
    static const char MODULES[] = "node_modules/";
    const cJSON *package = NULL;
    cJSON_ArrayForEach (package, json_get(document, "packages")) {
        const char *modules = package->string ? g_strrstr(package->string, MODULES) : NULL;
        const char *version = json_string(package, "version", NULL);
        if (modules && version && !json_bool(package, "link", false)) {
            g_autofree char *above = g_strndup(package->string, modules - package->string);
            g_autofree char *folder = g_build_path("/", list->folder, above, NULL);
            DependencyList nested = {list->all, list->ecosystem, folder};
            add(&nested, modules + strlen(MODULES), version, NULL);
        }
    }
    /* The first version of the format. */
    const cJSON *old = json_get(document, "packages") ? NULL : json_get(document, "dependencies");
    cJSON_ArrayForEach (package, old) {
        add(list, package->string, json_string(package, "version", NULL), NULL);
    }
}

/* A range with a colon or a slash is a path, a link or an address. */
static void list_package_json(DependencyList *list, const cJSON *document)
{
    static const char *const SECTIONS[] = {"dependencies", "optionalDependencies",
                                           "peerDependencies", "devDependencies"};
    for (size_t i = 0; i < G_N_ELEMENTS(SECTIONS); i++) {
        const cJSON *range = NULL;
        cJSON_ArrayForEach (range, json_get(document, SECTIONS[i])) {
            if (cJSON_IsString(range) && !strpbrk(range->valuestring, ":/")) {
                const char *text = range->valuestring;
                bool is_exact = g_regex_match_simple("^\\d+\\.\\d+\\.\\d+\\S*$", text, 0, 0);
                add(list, range->string, is_exact ? text : NULL, NULL);
            }
        }
    }
}

/* Poetry, PDM and uv all write [[package]] tables. */
static void list_python_lock(DependencyList *list, const cJSON *document)
{
    const cJSON *package = NULL;
    cJSON_ArrayForEach (package, json_get(document, "package")) {
        const cJSON *source = json_get(package, "source");
        bool is_path = json_get(source, "editable") || json_get(source, "virtual") ||
                       json_get(source, "directory") || json_get(package, "path") ||
                       g_str_equal(json_string(source, "type", ""), "directory");
        if (!is_path) {
            add(list, json_string(package, "name", NULL), json_string(package, "version", NULL),
                NULL);
        }
    }
}

/* `name[extra] == 1.2 ; marker`, among options, comments, paths and addresses. */
static void list_requirements(DependencyList *list, const cJSON *requirements)
{
    g_autoptr(GRegex) form = g_regex_new(
        "^\\s*(\\w[\\w.-]*+)\\s*+(?:\\[[^]]*\\]\\s*+)?(?:==\\s*([\\w.!+-]++)(?!\\*)|[=<>~!;#(]|$)",
        0, 0, NULL);
    const cJSON *line = NULL;
    cJSON_ArrayForEach (line, requirements) {
        g_autoptr(GMatchInfo) match = NULL;
        if (cJSON_IsString(line) && g_utf8_validate(line->valuestring, -1, NULL) &&
            g_regex_match(form, line->valuestring, 0, &match)) {
            g_autofree char *name = g_match_info_fetch(match, 1);
            g_autofree char *version = g_match_info_fetch(match, 2);
            add(list, name, version && *version ? version : NULL, NULL);
        }
    }
}

static void list_pyproject(DependencyList *list, const cJSON *document)
{
    list_requirements(list, json_get(json_get(document, "project"), "dependencies"));
}

/* ---- The files ---- */

typedef struct {
    const char *file;
    Ecosystem ecosystem;
    cJSON *(*parse)(const char *text);
    const char *(*name)(const cJSON *document);                /* may be NULL */
    void (*list)(DependencyList *list, const cJSON *document); /* may be NULL */
    bool is_lock;
    bool name_is_address; /* and so is not what people call the package */
} ManifestFormat;

static const ManifestFormat FORMATS[] = {
    {"Cargo.toml", ECOSYSTEM_CARGO, toml_parse, cargo_name},
    {"Cargo.lock", ECOSYSTEM_CARGO, toml_parse, NULL, list_cargo_lock, .is_lock = true},
    {"go.mod", ECOSYSTEM_GO, parse_go_mod, go_name, list_go_mod, .name_is_address = true},
    {"package.json", ECOSYSTEM_NPM, parse_json, npm_name, list_package_json},
    {"package-lock.json", ECOSYSTEM_NPM, parse_json, NULL, list_npm_lock, .is_lock = true},
    {"pyproject.toml", ECOSYSTEM_PYPI, toml_parse, python_name, list_pyproject},
    {"requirements.txt", ECOSYSTEM_PYPI, parse_lines, NULL, list_requirements},
    {"poetry.lock", ECOSYSTEM_PYPI, toml_parse, NULL, list_python_lock, .is_lock = true},
    {"pdm.lock", ECOSYSTEM_PYPI, toml_parse, NULL, list_python_lock, .is_lock = true},
    {"uv.lock", ECOSYSTEM_PYPI, toml_parse, NULL, list_python_lock, .is_lock = true},
};

static const ManifestFormat *format_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++) {
        if (g_str_equal(slash ? slash + 1 : path, FORMATS[i].file)) {
            return &FORMATS[i];
        }
    }
    return NULL;
}

bool manifest_is_path(const char *path)
{
    return format_of(path) != NULL;
}

static cJSON *load(const SourceTree *tree, FileId file, const ManifestFormat *format)
{
    g_autoptr(Source) source = source_tree_load(tree, file, NULL);
    return source ? format->parse(source->text) : NULL;
}

static FileId find_in(const SourceTree *tree, const char *folder, const ManifestFormat *format)
{
    g_autofree char *path = g_build_path("/", folder, format->file, NULL);
    return source_tree_find(tree, path);
}

char *manifest_package_name(const SourceTree *tree, FileId file)
{
    const ManifestFormat *format = format_of(source_tree_file(tree, file)->path);
    g_autoptr(cJSON) document = format && format->name ? load(tree, file, format) : NULL;
    const char *name = document ? format->name(document) : NULL;
    return name && *name && !strchr(name, '\n') ? g_strdup(name) : NULL;
}

char *manifest_package_in(const SourceTree *tree, const char *folder)
{
    char *name = NULL;
    for (size_t i = 0; !name && i < G_N_ELEMENTS(FORMATS); i++) {
        FileId file = FORMATS[i].name_is_address ? NONE : find_in(tree, folder, &FORMATS[i]);
        name = file == NONE ? NULL : manifest_package_name(tree, file);
    }
    return name;
}

/* Cuts the last name off `path`. False if it was the root already. */
static bool go_up(char *path)
{
    bool had_name = *path;
    char *slash = strrchr(path, '/');
    *(slash ? slash : path) = '\0';
    return had_name;
}

typedef struct {
    const SourceTree *tree;
    GPtrArray *all;    /* of Dependency * */
    GHashTable *locks; /* the path of each that was looked for -> whether it is there */
} DependencyReader;

/* Libraries commonly have git ignore their lock file, which is then not in the inventory. */
static cJSON *load_lock(const SourceTree *tree, const char *path, const ManifestFormat *format)
{
    FileId file = source_tree_find(tree, path);
    if (file != NONE) {
        return load(tree, file, format);
    }
    g_autofree char *text = folder_read_text(source_tree_root(tree), path);
    return text ? format->parse(text) : NULL;
}

static void read_locks(DependencyReader *reader, const char *folder, Ecosystem ecosystem)
{
    for (const ManifestFormat *lock = FORMATS; lock < FORMATS + G_N_ELEMENTS(FORMATS); lock++) {
        g_autofree char *path = g_build_path("/", folder, lock->file, NULL);
        if (!lock->is_lock || lock->ecosystem != ecosystem ||
            g_hash_table_contains(reader->locks, path)) {
            continue;
        }
        g_autoptr(cJSON) document = load_lock(reader->tree, path, lock);
        g_hash_table_insert(reader->locks, g_steal_pointer(&path),
                            GINT_TO_POINTER(document != NULL));
        lock->list(&(DependencyList){reader->all, ecosystem, folder}, document);
    }
}

static bool is_locked(const DependencyReader *reader, const char *manifest, Ecosystem ecosystem)
{
    g_autofree char *folder = g_strdup(manifest);
    while (go_up(folder)) {
        for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++) {
            g_autofree char *path = g_build_path("/", folder, FORMATS[i].file, NULL);
            if (FORMATS[i].ecosystem == ecosystem && g_hash_table_lookup(reader->locks, path)) {
                return true;
            }
        }
    }
    return false;
}

/* The format of a file that speaks for the product, or NULL. */
static const ManifestFormat *product_format(const SourceFile *entry)
{
    return entry->role == ROLE_VENDORED || entry->role == ROLE_TEST ? NULL : format_of(entry->path);
}

static char *folder_of(const char *path)
{
    char *folder = g_strdup(path);
    go_up(folder);
    return folder;
}

GPtrArray *manifest_dependencies(const SourceTree *tree)
{
    g_autoptr(GHashTable) locks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    DependencyReader reader = {tree, g_ptr_array_new_with_free_func(dependency_free), locks};
    for (FileId file = 0; file < source_tree_count(tree); file++) {
        const SourceFile *entry = source_tree_file(tree, file);
        const ManifestFormat *format = product_format(entry);
        if (format) {
            g_autofree char *folder = folder_of(entry->path);
            read_locks(&reader, folder, format->ecosystem);
        }
    }
    for (FileId file = 0; file < source_tree_count(tree); file++) {
        const SourceFile *entry = source_tree_file(tree, file);
        const ManifestFormat *format = product_format(entry);
        if (format && format->list && !format->is_lock &&
            !is_locked(&reader, entry->path, format->ecosystem)) {
            g_autoptr(cJSON) document = load(tree, file, format);
            g_autofree char *folder = folder_of(entry->path);
            format->list(&(DependencyList){reader.all, format->ecosystem, folder}, document);
        }
    }
    return reader.all;
}
