/* A dependency is not indexed. Its files are searched as text, and the likeliest few are parsed. */
#include "analyzers/query/dependencies.h"

#include <string.h>

#include "analyzers/ir/words.h"
#include "analyzers/source/packages.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "rules/loader/secrets.h"

#define MAX_SEARCHED_BYTES (512 * MIB)
#define MAX_PARSED_FILES 12
#define MAX_LISTED 30
#define MAX_SHOWN_LINES 200
#define MAX_SHOWN_BYTES 16000
#define MAX_COMMENT_LINES 40
#define MAX_LINE_CHARS 160
#define CONTEXT_LINES 10

/* Reasons to parse a file, the best highest. */
enum {
    MENTIONS_NAME = 1 << 0,
    MENTIONS_OWNER = 1 << 1,
    IS_IMPORTED = 1 << 2,
    DECLARES_OWNER = 1 << 3,
    DECLARES_NAME = 1 << 4,
};

typedef struct {
    const Package *package;
    char *path;
    unsigned reasons;
    Source *source; /* masked; NULL until it is parsed */
} PackageFile;

/* How well a definition answers `Owner::name`, the best highest. */
typedef enum {
    OWNER_DIFFERS, /* in the package that declares the owner, which may inherit it */
    OWNER_FITS,
} OwnerFit;

typedef struct {
    const PackageFile *file;
    const char *kind;
    char *name;
    OwnerFit fit;
    uint32_t comment, first, line, last; /* lines; `line` holds the name */
} PackageMatch;

typedef struct {
    Query *query;
    const char *name;
    const char *owner;  /* "Error" for serde::Error::new; or NULL */
    GPtrArray *files;   /* of PackageFile * */
    GPtrArray *matches; /* of PackageMatch * */
    size_t searched;    /* bytes */
} PackageSearch;

static void package_file_free(void *data)
{
    PackageFile *file = data;
    g_free(file->path);
    source_free(file->source);
    g_free(file);
}

static void package_match_free(void *data)
{
    g_free(((PackageMatch *)data)->name);
    g_free(data);
}

/* ---- Searching the text ---- */

static bool follows_declaring_word(const char *text, const char *at, LanguageId language)
{
    const char *end = at;
    while (end > text && end[-1] == ' ') {
        end--;
    }
    for (const char *const *word = language_traits(language)->declaring_words; word && *word;
         word++) {
        size_t length = strlen(*word);
        if (end < at && (size_t)(end - text) >= length &&
            memcmp(end - length, *word, length) == 0) {
            return true;
        }
    }
    return false;
}

typedef enum {
    WORD_ABSENT,
    WORD_MENTIONED,
    WORD_DECLARED
} WordPresence;

static WordPresence use_of(GBytes *bytes, const char *word, LanguageId language)
{
    size_t size = 0;
    const char *text = g_bytes_get_data(bytes, &size);
    size_t length = strlen(word);
    WordPresence use = WORD_ABSENT;
    for (const char *at = text; size && (at = memmem(at, text + size - at, word, length));
         at += length) {
        if ((at > text && is_word_character(at[-1])) ||
            (at + length < text + size && is_word_character(at[length]))) {
            continue;
        }
        if (follows_declaring_word(text, at, language)) {
            return WORD_DECLARED;
        }
        use = WORD_MENTIONED;
    }
    return use;
}

/* Code spells the package vm-memory as vm_memory. */
static char *as_identifier(const char *name)
{
    return g_strdelimit(g_ascii_strdown(name, -1), "-", '_');
}

/* Whether `word` is one of the names in a path such as "example.com/net/v2" or "net/url.py". */
static bool path_has_name(const char *path, const char *word)
{
    g_autofree char *spelled = g_strdelimit(g_strdup(path), "-", '_');
    g_autofree char *wanted = g_strdelimit(g_strdup(word), "-", '_');
    g_auto(GStrv) names = g_strsplit_set(spelled, "/.@", -1);
    return g_strv_contains((const char *const *)names, wanted);
}

static bool is_called(const Package *package, const char *word)
{
    g_autofree char *lower = g_ascii_strdown(package->name, -1);
    return path_has_name(lower, word);
}

/* What the tree's imports start with: "a" and "a/b" for "a/b", and "a" for "a::b". */
static GHashTable *imported_names(const Query *query)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (FileId file = 0; file < source_tree_count(query->tree); file++) {
        const IrFile *ir = program_ir(query->program, file);
        for (uint32_t i = 0; ir && i < ir->imports.count; i++) {
            char *path = as_identifier(ir_text(ir, ir->imports.at[i].path));
            for (const char *end = path; (end = strpbrk(end, ":./#")); end++) {
                g_hash_table_add(names, g_strndup(path, end - path));
            }
            g_hash_table_add(names, path);
        }
    }
    return names;
}

/* Adds the files that hold the name. Returns whether the package has anything called the owner. */
static bool search_files(PackageSearch *search, const Package *package, const GPtrArray *paths,
                         unsigned reasons)
{
    bool has_owner = !search->owner || is_called(package, search->owner);
    for (guint i = 0; i < paths->len && search->searched < MAX_SEARCHED_BYTES; i++) {
        const char *path = paths->pdata[i];
        g_autoptr(GBytes) bytes = package_read(package, path);
        if (!bytes) {
            continue;
        }
        search->searched += g_bytes_get_size(bytes);
        LanguageId language = language_of(path, NULL);
        WordPresence name = use_of(bytes, search->name, language);
        WordPresence owner = WORD_ABSENT;
        if (search->owner && (name || !has_owner)) {
            owner = path_has_name(path, search->owner) ? WORD_DECLARED
                                                       : use_of(bytes, search->owner, language);
        }
        has_owner = has_owner || owner == WORD_DECLARED;
        if (name) {
            PackageFile *file = g_new(PackageFile, 1);
            *file = (PackageFile){package, g_strdup(path), reasons | MENTIONS_NAME};
            file->reasons |= name == WORD_DECLARED ? DECLARES_NAME : 0;
            file->reasons |= owner == WORD_DECLARED ? DECLARES_OWNER : 0;
            file->reasons |= owner ? MENTIONS_OWNER : 0;
            g_ptr_array_add(search->files, file);
        }
    }
    return has_owner;
}

static void search_packages(PackageSearch *search, const GPtrArray *packages)
{
    g_autoptr(FileRoles) roles = file_roles_new();
    g_autoptr(GHashTable) imported = imported_names(search->query);
    for (guint i = 0; i < packages->len; i++) {
        const Package *package = packages->pdata[i];
        g_autofree char *name = as_identifier(package->name);
        g_autoptr(GPtrArray) paths = package_files(package, roles);
        guint before = search->files->len;
        if (!search_files(search, package, paths,
                          g_hash_table_contains(imported, name) ? IS_IMPORTED : 0)) {
            g_ptr_array_set_size(search->files, (int)before);
        }
    }
}

/* ---- Parsing ---- */

/* The first line of the comments and attributes above `line`. */
static uint32_t comment_above(const IrFile *ir, const Source *source, uint32_t line)
{
    uint32_t first = line;
    for (; first > 1 && line - first < MAX_COMMENT_LINES; first--) {
        const char *above = source->text + source->lines[first - 2];
        above += strspn(above, " \t");
        if (!ir_region_at(ir, REGION_COMMENT, above - source->text) &&
            !g_str_has_prefix(above, "#[") && *above != '@') {
            break;
        }
    }
    return first;
}

static void add_match(PackageSearch *search, const IrFile *ir, PackageMatch match, Span span)
{
    match.first = ir_line(ir, span.start);
    match.last = ir_line(ir, MAX(span.end, span.start + 1) - 1);
    match.comment =
        comment_above(ir, match.file->source, MIN(match.first, match.file->source->line_count));
    g_ptr_array_add(search->matches, g_memdup2(&match, sizeof match));
}

static OwnerFit fit_of(const PackageSearch *search, const PackageFile *file, const char *owner,
                       const char *trait)
{
    const char *wanted = search->owner;
    if (!wanted || g_str_equal(owner, wanted) || g_str_equal(trait, wanted)) {
        return OWNER_FITS;
    }
    bool is_module = is_called(file->package, wanted) || path_has_name(file->path, wanted);
    return !*owner && is_module ? OWNER_FITS : OWNER_DIFFERS;
}

static void add_matches(PackageSearch *search, const PackageFile *file, const IrFile *ir)
{
    for (uint32_t i = 0; i < ir->functions.count; i++) {
        const Function *function = &ir->functions.at[i];
        if (g_str_equal(ir_text(ir, function->name), search->name) &&
            !(function->flags & FUNCTION_TEST)) {
            PackageMatch match = {
                file, "function", g_strdup(ir_text(ir, function->qualified)),
                fit_of(search, file, ir_text(ir, function->owner), ir_text(ir, function->trait)),
                .line = ir_line(ir, function->name_offset)};
            add_match(search, ir, match, function->span);
        }
    }
    for (uint32_t i = 0; i < ir->definitions.count; i++) {
        const Definition *definition = &ir->definitions.at[i];
        if (g_str_equal(ir_text(ir, definition->name), search->name) &&
            definition->kind != DEFINITION_BASE) {
            PackageMatch match = {file, definition_kind_name(definition->kind), NULL,
                                  fit_of(search, file, ir_text(ir, definition->owner), ""),
                                  .line = ir_line(ir, definition->span.start)};
            add_match(search, ir, match, definition->span);
        }
    }
}

static void parse_file(PackageSearch *search, PackageFile *file)
{
    file->source = package_load(file->package, file->path);
    if (!file->source) {
        return;
    }
    g_autoptr(IrFile) ir =
        analysis_lower(search->query->look->analysis, file->path, file->source->text, NULL);
    secrets_mask(file->source->text);
    if (ir) {
        add_matches(search, file, ir);
    }
}

static int compare_reasons(const void *a, const void *b)
{
    return (int)(*(PackageFile *const *)b)->reasons - (int)(*(PackageFile *const *)a)->reasons;
}

/* Files that only mention the name are the last resort: a field has no word that declares it.
 * Returns how many were worth parsing and were not parsed. */
static unsigned parse_likeliest(PackageSearch *search)
{
    unsigned passed_over = 0;
    g_ptr_array_sort(search->files, compare_reasons);
    for (guint i = 0; i < search->files->len; i++) {
        PackageFile *file = search->files->pdata[i];
        if (!(file->reasons & (DECLARES_NAME | DECLARES_OWNER)) && search->matches->len) {
            break;
        }
        if (i < MAX_PARSED_FILES) {
            parse_file(search, file);
        } else {
            passed_over++;
        }
    }
    return passed_over;
}

/* ---- The answer ---- */

static char *shown_path(const Package *package, const char *file)
{
    return g_strdup_printf(DEPENDENCY_PREFIX "%s@%s/%s", package->name, package->version, file);
}

static cJSON *add_result(Query *query, const PackageFile *file, uint32_t line)
{
    g_autofree char *path = shown_path(file->package, file->path);
    g_autofree char *text = source_excerpt(file->source, line, MAX_LINE_CHARS);
    cJSON *result = json_append_object(query->results);
    query->count++;
    json_set_string(result, "path", path);
    json_set_number(result, "line", line);
    json_set_string(result, "text", text);
    json_set_string(result, "package", file->package->name);
    json_set_string(result, "version", file->package->version);
    return result;
}

/* Shows as many of the lines as the limits allow, and says how to go on. */
static void set_lines(Query *query, cJSON *result, const Source *source, uint32_t first,
                      uint32_t last)
{
    last = MIN(last, source->line_count);
    uint32_t shown = MIN(last, first + MAX_SHOWN_LINES - 1);
    while (shown > first && source->lines[shown] - source->lines[first - 1] > MAX_SHOWN_BYTES) {
        shown--;
    }
    g_autofree char *lines = source_lines(source, first, shown);
    g_autofree char *text = g_utf8_make_valid(lines, (gssize)MIN(strlen(lines), MAX_SHOWN_BYTES));
    json_set_number(result, "first_line", first);
    json_set_number(result, "last_line", shown);
    json_set_string(result, "text", text);
    if (strlen(lines) > MAX_SHOWN_BYTES) {
        query_note(query, "The rest of line %u is cut.", first);
    }
    if (shown < last) {
        query_note(query, "Cut; go on with: read %s:%u-%u", json_string(result, "path", ""),
                   shown + 1, last);
    }
}

static void note_origin(Query *query)
{
    query_note(query, "A path that starts with \"" DEPENDENCY_PREFIX
                      "\" is not the audited code; do not cite it.");
}

static void show_matches(const PackageSearch *search)
{
    Query *query = search->query;
    g_autoptr(GPtrArray) best = g_ptr_array_new();
    for (int fit = OWNER_FITS; fit >= OWNER_DIFFERS && best->len == 0; fit--) {
        for (guint i = 0; i < search->matches->len; i++) {
            if ((int)((PackageMatch *)search->matches->pdata[i])->fit == fit) {
                g_ptr_array_add(best, search->matches->pdata[i]);
            }
        }
        if (fit == OWNER_DIFFERS && best->len) {
            query_note(query,
                       "%s has no %s of its own; these are from the package that declares it.",
                       search->owner, search->name);
        }
    }
    for (guint i = 0; i < MIN(best->len, MAX_LISTED); i++) {
        const PackageMatch *match = best->pdata[i];
        cJSON *result = add_result(query, match->file, match->line);
        result_set(result, "kind", match->kind);
        result_set(result, "function", match->name);
        if (best->len <= MAX_SHOWN_WHOLE) {
            set_lines(query, result, match->file->source, match->comment, match->last);
        } else {
            json_set_number(result, "end_line", match->last);
        }
    }
    query->left_out += best->len - MIN(best->len, MAX_LISTED);
    if (best->len > MAX_SHOWN_WHOLE) {
        query_note(query, "To see one whole, ask for package::Type::name, or read its lines.");
    }
    if (best->len) {
        note_origin(query);
    }
}

/* {"a", "B"} for "a::B::c" and "a.B.c". */
static GStrv qualifiers_of(const char *argument)
{
    g_autofree char *start = g_strndup(argument, bare_name(argument) - argument);
    g_auto(GStrv) parts = g_strsplit_set(start, ":.", -1);
    g_autoptr(GStrvBuilder) qualifiers = g_strv_builder_new();
    for (char **part = parts; *part; part++) {
        if (**part) {
            g_strv_builder_add(qualifiers, *part);
        }
    }
    return g_strv_builder_end(qualifiers);
}

void dependencies_define(Query *query)
{
    g_autofree char *name = g_strdup(bare_name(query->argument));
    *strchrnul(name, '!') = '\0';
    g_auto(GStrv) qualifiers = qualifiers_of(query->argument);
    if (!*name || g_ascii_isdigit(*name) || (query->count && !qualifiers[0])) {
        return;
    }
    if (!query->count && packages_caches_closed(query->tree)) {
        query_note(query, "The change edits a manifest, so only those dependencies that are in the "
                          "tree were searched.");
    }
    g_autoptr(GPtrArray) all = packages_find(query->tree);
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    for (guint i = 0; qualifiers[0] && i < all->len; i++) {
        if (is_called(all->pdata[i], qualifiers[0])) {
            g_ptr_array_add(named, all->pdata[i]);
        }
    }
    const GPtrArray *packages = named->len || query->count ? named : all;
    if (packages->len == 0) {
        return;
    }
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(package_file_free);
    g_autoptr(GPtrArray) matches = g_ptr_array_new_with_free_func(package_match_free);
    const char *owner = qualifiers[0] ? qualifiers[g_strv_length(qualifiers) - 1] : NULL;
    PackageSearch search = {query, name, owner, files, matches};
    search_packages(&search, packages);
    unsigned passed_over = parse_likeliest(&search);
    show_matches(&search);
    if (passed_over || search.searched >= MAX_SEARCHED_BYTES) {
        query_note(
            query,
            "Not every file of the dependencies was examined; narrow it with package::module::%s.",
            name);
    }
}

/* ---- read ---- */

bool dependencies_has_path(const Query *query)
{
    return g_str_has_prefix(query->argument, DEPENDENCY_PREFIX);
}

/* Fills `out`, if `path` is what shown_path() gives for one of the packages' files. */
static bool open_shown_path(const GPtrArray *packages, const char *path, PackageFile *out)
{
    g_autoptr(FileRoles) roles = file_roles_new();
    for (guint i = 0; i < packages->len; i++) {
        g_autofree char *start = shown_path(packages->pdata[i], "");
        if (!g_str_has_prefix(path, start)) {
            continue;
        }
        const char *file = path + strlen(start);
        g_autoptr(GPtrArray) files = package_files(packages->pdata[i], roles);
        if (g_ptr_array_find_with_equal_func(files, file, g_str_equal, NULL)) {
            *out = (PackageFile){packages->pdata[i], (char *)file,
                                 .source = package_load(packages->pdata[i], file)};
            return out->source;
        }
    }
    return false;
}

bool dependencies_read(Query *query, GError **error)
{
    g_autofree char *path = g_strdup(query->argument);
    char *range = strrchr(path + strlen(DEPENDENCY_PREFIX), ':');
    Lines lines = {NONE, 1, UINT32_MAX};
    if (range) {
        *range++ = '\0';
        if (!parse_line_range(range, &lines) || lines.first > lines.last) {
            return fail(error, "\"%s\" is not a line or a range; write %s:10-40", range, path);
        }
    }
    g_autoptr(GPtrArray) packages = packages_find(query->tree);
    PackageFile file;
    if (!open_shown_path(packages, path, &file)) {
        return fail(error,
                    "\"%s\" is not a source file of a dependency; give a path that def has shown",
                    path);
    }
    g_autoptr(Source) source = file.source;
    if (lines.first > source->line_count) {
        return fail(error, "%s ends at line %u; ask for lines up to that", path,
                    source->line_count);
    }
    if (range && !strpbrk(range, "-,")) {
        lines.first -= MIN(lines.first - 1, CONTEXT_LINES);
        lines.last += CONTEXT_LINES;
    }
    secrets_mask(source->text);
    set_lines(query, add_result(query, &file, lines.first), source, lines.first, lines.last);
    note_origin(query);
    return true;
}
