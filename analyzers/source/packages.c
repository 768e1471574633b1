/* Where each package manager puts a dependency. A copy in the tree comes before a cache. */
#include "analyzers/source/packages.h"

#include <string.h>

#include "analyzers/source/folder.h"
#include "analyzers/source/toml.h"
#include "analyzers/source/tree.h"
#include "base/file.h"

/* How far below the top of a git checkout a crate is looked for. */
#define MAX_CRATE_DEPTH 3
#define MIN_REVISION_LENGTH 7

/* A lock file can name one large manifest any number of times. */
#define MAX_DEPENDENCIES 20000
#define MAX_MANIFEST_BYTES (64 * MIB)

typedef struct {
    const Dependency *wanted;
    bool may_use_caches;
    size_t bytes_read; /* of manifests, for all dependencies so far */
} PackageFinder;

static Package *package_new(PackageFinder *finder, const char *version, const char *base,
                            const char *folder)
{
    Package *package = g_new(Package, 1);
    *package = (Package){finder->wanted->ecosystem, g_strdup(finder->wanted->name),
                         g_strdup(version), g_strdup(base), g_strdup(folder)};
    return package;
}

static void package_free(void *data)
{
    Package *package = data;
    g_free(package->name);
    g_free(package->version);
    g_free(package->base);
    g_free(package->folder);
    g_free(package->record);
    g_free(package);
}

/* The folder that `variable` names, or else `fallback` (which may be NULL) below HOME. */
static char *cache_folder(const PackageFinder *finder, const char *variable, const char *fallback)
{
    if (!finder->may_use_caches) {
        return NULL;
    }
    const char *value = g_getenv(variable);
    if (value && g_path_is_absolute(value)) {
        return g_strdup(value);
    }
    const char *home = g_getenv("HOME");
    return fallback && home && g_path_is_absolute(home) ? g_build_filename(home, fallback, NULL)
                                                        : NULL;
}

/* The paths of the folders in `path` whose names start with `start`. */
static GPtrArray *subfolders(const char *base, const char *path, const char *start)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) names = folder_names(base, path);
    for (guint i = 0; i < names->len; i++) {
        char *name = names->pdata[i];
        if (g_str_has_prefix(name, start) && g_str_has_suffix(name, "/")) {
            name[strlen(name) - 1] = '\0';
            g_ptr_array_add(paths, g_build_path("/", path, name, NULL));
        }
    }
    return paths;
}

static char *read_in(PackageFinder *finder, const char *base, const char *folder, const char *name)
{
    g_autofree char *path = g_build_path("/", folder, name, NULL);
    char *text = folder_read_text(base, path);
    finder->bytes_read += text ? strlen(text) : 0;
    return text;
}

static bool is_version(const char *text)
{
    return is_plain_path(text) && !strpbrk(text, "/ @:");
}

/* ---- Cargo ---- */

/* In a checkout the version may be the workspace's, and the commit has fixed it anyway. */
static Package *crate_at(PackageFinder *finder, const char *base, const char *folder)
{
    g_autofree char *text = read_in(finder, base, folder, "Cargo.toml");
    g_autoptr(cJSON) document = text ? toml_parse(text) : NULL;
    const cJSON *package = json_get(document, "package");
    const char *version =
        json_string(package, "version", finder->wanted->revision ? finder->wanted->version : "");
    if (!g_str_equal(json_string(package, "name", ""), finder->wanted->name) ||
        !g_str_equal(version, finder->wanted->version)) {
        return NULL;
    }
    return package_new(finder, version, base, folder);
}

static Package *crate_below(PackageFinder *finder, const char *base, const char *folder, int depth)
{
    Package *found = crate_at(finder, base, folder);
    if (found || depth == MAX_CRATE_DEPTH) {
        return found;
    }
    g_autoptr(GPtrArray) children = subfolders(base, folder, "");
    for (guint i = 0; !found && i < children->len; i++) {
        found = crate_below(finder, base, children->pdata[i], depth + 1);
    }
    return found;
}

/* git/checkouts/REPOSITORY-HASH/COMMIT, with the commit cut short. */
static Package *crate_in_checkouts(PackageFinder *finder, const char *cargo)
{
    Package *found = NULL;
    g_autoptr(GPtrArray) repositories = subfolders(cargo, "git/checkouts", "");
    for (guint i = 0; !found && i < repositories->len; i++) {
        g_autoptr(GPtrArray) checkouts = subfolders(cargo, repositories->pdata[i], "");
        for (guint j = 0; !found && j < checkouts->len; j++) {
            const char *commit = strrchr(checkouts->pdata[j], '/') + 1;
            if (strlen(commit) >= MIN_REVISION_LENGTH &&
                g_str_has_prefix(finder->wanted->revision, commit)) {
                found = crate_below(finder, cargo, checkouts->pdata[j], 0);
            }
        }
    }
    return found;
}

static Package *crate_in_registries(PackageFinder *finder, const char *cargo, const char *release)
{
    Package *found = NULL;
    g_autoptr(GPtrArray) registries = subfolders(cargo, "registry/src", "");
    for (guint i = 0; !found && i < registries->len; i++) {
        g_autofree char *folder = g_build_path("/", registries->pdata[i], release, NULL);
        found = crate_at(finder, cargo, folder);
    }
    return found;
}

static Package *find_crate(PackageFinder *finder, const char *root)
{
    if (strchr(finder->wanted->name, '/')) {
        return NULL;
    }
    g_autofree char *release =
        g_strconcat(finder->wanted->name, "-", finder->wanted->version, NULL);
    const char *const names[] = {release, finder->wanted->name};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *folder =
            g_build_path("/", finder->wanted->folder, "vendor", names[i], NULL);
        Package *vendored = crate_at(finder, root, folder);
        if (vendored) {
            return vendored;
        }
    }
    g_autofree char *cargo = cache_folder(finder, "CARGO_HOME", ".cargo");
    if (!cargo) {
        return NULL;
    }
    return finder->wanted->revision ? crate_in_checkouts(finder, cargo)
                                    : crate_in_registries(finder, cargo, release);
}

/* ---- Go ---- */

static char *go_cache(const PackageFinder *finder)
{
    char *cache = cache_folder(finder, "GOMODCACHE", NULL);
    if (cache) {
        return cache;
    }
    g_autofree char *paths = cache_folder(finder, "GOPATH", "go");
    if (!paths) {
        return NULL;
    }
    *strchrnul(paths, ':') = '\0';
    return g_build_filename(paths, "pkg", "mod", NULL);
}

/* The cache writes a capital as "!" and its small letter. */
static char *go_cache_name(PackageFinder *finder)
{
    g_autofree char *release =
        g_strconcat(finder->wanted->name, "@", finder->wanted->version, NULL);
    GString *name = g_string_new(NULL);
    for (const char *at = release; *at; at++) {
        if (g_ascii_isupper(*at)) {
            g_string_append_c(name, '!');
        }
        g_string_append_c(name, g_ascii_tolower(*at));
    }
    return g_string_free(name, false);
}

static Package *module_at(PackageFinder *finder, const char *base, const char *folder)
{
    g_autoptr(GPtrArray) names = folder_names(base, folder);
    return names->len ? package_new(finder, finder->wanted->version, base, folder) : NULL;
}

static Package *find_go_module(PackageFinder *finder, const char *root)
{
    g_autofree char *vendored = read_in(finder, root, finder->wanted->folder, "vendor/modules.txt");
    g_autofree char *line =
        g_strdup_printf("# %s %s\n", finder->wanted->name, finder->wanted->version);
    if (vendored && strstr(vendored, line)) {
        g_autofree char *folder =
            g_build_path("/", finder->wanted->folder, "vendor", finder->wanted->name, NULL);
        return module_at(finder, root, folder);
    }
    g_autofree char *cache = go_cache(finder);
    g_autofree char *folder = go_cache_name(finder);
    return cache && !strchr(finder->wanted->name, '@') ? module_at(finder, cache, folder) : NULL;
}

/* ---- npm ---- */

static Package *npm_package_at(PackageFinder *finder, const char *root, const char *above)
{
    g_autofree char *folder = g_build_path("/", above, "node_modules", finder->wanted->name, NULL);
    g_autofree char *text = read_in(finder, root, folder, "package.json");
    g_autoptr(cJSON) document = text ? json_parse(text, NULL) : NULL;
    const char *version = json_string(document, "version", "");
    if (!is_version(version) ||
        (finder->wanted->version && !g_str_equal(version, finder->wanted->version))) {
        return NULL;
    }
    return package_new(finder, version, root, folder);
}

/* As Node looks for it, but no higher than the root. */
static Package *find_npm_package(PackageFinder *finder, const char *root)
{
    g_autofree char *above = g_strdup(finder->wanted->folder);
    Package *found = NULL;
    while (!(found = npm_package_at(finder, root, above)) && *above) {
        char *slash = strrchr(above, '/');
        *(slash ? slash : above) = '\0';
    }
    return found;
}

/* ---- Python ---- */

static char *normal_name(const char *name)
{
    return g_strdelimit(g_ascii_strdown(name, -1), "-.", '_');
}

/* An installed distribution has a folder NAME-VERSION.dist-info. */
static Package *distribution_at(PackageFinder *finder, const char *base, const char *site)
{
    g_autofree char *wanted = normal_name(finder->wanted->name);
    g_autoptr(GPtrArray) names = folder_names(base, site);
    for (guint i = 0; i < names->len; i++) {
        char *name = names->pdata[i];
        if (!g_str_has_suffix(name, ".dist-info/")) {
            continue;
        }
        g_autofree char *record = g_strconcat(name, "RECORD", NULL);
        *strrchr(name, '.') = '\0';
        char *version = strrchr(name, '-');
        if (!version) {
            continue;
        }
        *version++ = '\0';
        g_autofree char *installed = normal_name(name);
        if (g_str_equal(installed, wanted) && is_version(version) &&
            (!finder->wanted->version || g_str_equal(version, finder->wanted->version))) {
            Package *package = package_new(finder, version, base, site);
            package->record = g_steal_pointer(&record);
            return package;
        }
    }
    return NULL;
}

static Package *distribution_in(PackageFinder *finder, const char *base, const char *lib)
{
    Package *found = NULL;
    g_autoptr(GPtrArray) versions = subfolders(base, lib, "py");
    for (guint i = 0; !found && i < versions->len; i++) {
        g_autofree char *site = g_build_path("/", versions->pdata[i], "site-packages", NULL);
        found = distribution_at(finder, base, site);
    }
    return found;
}

static Package *find_distribution(PackageFinder *finder, const char *root)
{
    static const char *const LIBS[] = {".venv/lib", "venv/lib"};
    for (size_t i = 0; i < G_N_ELEMENTS(LIBS); i++) {
        g_autofree char *lib = g_build_path("/", finder->wanted->folder, LIBS[i], NULL);
        Package *found = distribution_in(finder, root, lib);
        if (found) {
            return found;
        }
    }
    g_autofree char *active = cache_folder(finder, "VIRTUAL_ENV", NULL);
    return active ? distribution_in(finder, active, "lib") : NULL;
}

static Package *find_package(PackageFinder *finder, const char *root)
{
    static Package *(*const FINDERS[])(PackageFinder *, const char *) = {
        [ECOSYSTEM_CARGO] = find_crate,
        [ECOSYSTEM_GO] = find_go_module,
        [ECOSYSTEM_NPM] = find_npm_package,
        [ECOSYSTEM_PYPI] = find_distribution,
    };
    if (!is_plain_path(finder->wanted->name) ||
        (finder->wanted->version && !is_version(finder->wanted->version))) {
        return NULL;
    }
    return FINDERS[finder->wanted->ecosystem](finder, root);
}

void packages_close_caches(SourceTree *tree)
{
    tree->package_caches_closed = true;
}

bool packages_caches_closed(const SourceTree *tree)
{
    return tree->package_caches_closed;
}

GPtrArray *packages_find(const SourceTree *tree)
{
    GPtrArray *packages = g_ptr_array_new_with_free_func(package_free);
    g_autoptr(GHashTable) found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) dependencies = manifest_dependencies(tree);
    PackageFinder finder = {.may_use_caches = !tree->package_caches_closed};
    guint count = MIN(dependencies->len, MAX_DEPENDENCIES);
    for (guint i = 0; i < count && finder.bytes_read < MAX_MANIFEST_BYTES; i++) {
        finder.wanted = dependencies->pdata[i];
        Package *package = find_package(&finder, source_tree_root(tree));
        if (!package) {
            continue;
        }
        char *key =
            g_strdup_printf("%d %s@%s", package->ecosystem, package->name, package->version);
        if (g_hash_table_add(found, key)) {
            g_ptr_array_add(packages, package);
        } else {
            package_free(package);
        }
    }
    return packages;
}
