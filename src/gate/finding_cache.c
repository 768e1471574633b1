#include "src/gate/finding_cache.h"

#include <glib/gstdio.h>
#include <string.h>

#include "analyzers/text/fingerprint.h"
#include "base/text.h"
#include "src/record/follow.h"

#define MEMORY_VERSION 2
#define ENTRY_LIMIT (16 * MIB)
#define KEPT_SECONDS (90 * 24 * 3600)

typedef struct {
    char *file;
    cJSON *entry;
    Anchor anchor;
} CachedFinding;

struct FindingCache {
    Gate *gate;
    char *folder; /* NULL without a cache */
    GArray *cached;
    Follower *follower;
};

static bool lists(const cJSON *list, const char *text)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, list) {
        if (g_strcmp0(cJSON_GetStringValue(item), text) == 0) {
            return true;
        }
    }
    return false;
}

/* Recalling */

/* An entry belongs to the changes that touch its file, or one of those that led to it. */
static const char *path_today(const Gate *gate, const cJSON *entry)
{
    const char *path = json_string(entry, "path", "");
    const Workspace *workspace = gate->audit->workspace;
    const char *today = NULL;
    for (unsigned i = 0; i < workspace->files->len; i++) {
        const ScopedFile *file = &g_array_index(workspace->files, ScopedFile, i);
        if (file->selected &&
            (g_str_equal(file->path, path) || g_str_equal(gate_old_path(gate, file->path), path))) {
            return file->path;
        }
        today = file->selected && lists(json_get(entry, "touched"), file->path) ? path : today;
    }
    return today;
}

/* Only where the cited statement itself still stands. It comes back as a claim, to be verified
 * again; uphold() then weighs the earlier verdict. */
static Finding *relocate(const FindingCache *cache, const cJSON *entry, const char *path)
{
    RecordFinding *stored = node_read(&SCHEMA_FINDING, entry, NULL);
    if (!stored) {
        return NULL;
    }
    node_set_text(&stored->path, path);
    Anchor anchor;
    bool stands = follow_statement(cache->follower, stored, &anchor);
    node_free(stored);
    if (!stands) {
        return NULL;
    }
    Claim *claim = claim_from_json(entry);
    /* The lines of the old trace may hold other code by now. */
    g_array_set_size(claim->trace, 0);
    Finding *finding = finding_new_at(cache->gate->audit->workspace->tokenized_files, claim,
                                      ORIGIN_HUNTER, &anchor);
    finding->rank = G_MAXINT32;
    g_ptr_array_add(finding->repairs, g_strdup("carried over from an earlier run of the gate"));
    return finding;
}

static void recall_file(FindingCache *cache, const char *file)
{
    GStatBuf status;
    if (g_stat(file, &status) == 0 &&
        g_get_real_time() / G_USEC_PER_SEC - status.st_mtime > KEPT_SECONDS) {
        g_remove(file);
    }
    g_autofree char *text = file_read_text(file, ENTRY_LIMIT, NULL);
    g_autoptr(cJSON) entry = text ? json_parse(text, NULL) : NULL;
    const char *path =
        json_int(entry, "memory", 0) == MEMORY_VERSION ? path_today(cache->gate, entry) : NULL;
    Finding *finding = path ? relocate(cache, entry, path) : NULL;
    if (finding) {
        CachedFinding cached = {g_strdup(file), g_steal_pointer(&entry), finding->anchor};
        g_array_append_val(cache->cached, cached);
        triage_defer(cache->gate->audit->triage, finding);
    }
}

static void recalled_clear(void *data)
{
    CachedFinding *cached = data;
    g_free(cached->file);
    cJSON_Delete(cached->entry);
}

FindingCache *finding_cache_load(Gate *gate)
{
    FindingCache *cache = g_new0(FindingCache, 1);
    cache->gate = gate;
    cache->follower = follower_new(gate->audit->workspace->tokenized_files);
    cache->cached = g_array_new(false, false, sizeof(CachedFinding));
    g_array_set_clear_func(cache->cached, recalled_clear);
    g_autofree char *project = fingerprint_text(workspace_system_name(gate->audit->workspace));
    g_autofree char *name = g_build_filename("findings", project, NULL);
    cache->folder = workspace_cache(gate->audit->workspace, name);
    g_autoptr(GDir) listing = cache->folder ? g_dir_open(cache->folder, 0, NULL) : NULL;
    for (const char *entry; listing && (entry = g_dir_read_name(listing));) {
        g_autofree char *file = g_build_filename(cache->folder, entry, NULL);
        recall_file(cache, file);
    }
    return cache;
}

void finding_cache_free(FindingCache *cache)
{
    g_array_unref(cache->cached);
    follower_free(cache->follower);
    g_free(cache->folder);
    g_free(cache);
}

/* Settling */

static char *hash_of_edit(const Edit *edit)
{
    g_autofree char *text = g_strconcat(edit->removed ? "-" : "+", edit->spelling, NULL);
    return fingerprint_text(text);
}

/* The change as a verifier has seen it. */
static cJSON *edits_known(const Gate *gate)
{
    cJSON *known = cJSON_CreateArray();
    for (unsigned i = 0; i < gate->edits->len; i++) {
        g_autofree char *hash = hash_of_edit(&g_array_index(gate->edits, Edit, i));
        json_append_string(known, hash);
    }
    return known;
}

/* Whether the checks, the routes or the values of a finding differ from those that it was confirmed
 * on, or the verifier cites code that has been written since. */
static bool has_new_grounds(const Gate *gate, const Finding *finding, const cJSON *entry)
{
    for (unsigned i = 0; i < finding->citations->len; i++) {
        const FindingSite *site = &g_array_index(finding->citations, FindingSite, i);
        const Edit *edit = edits_adding(gate->edits, site->tokenized, site->line);
        g_autofree char *hash = edit ? hash_of_edit(edit) : NULL;
        if (hash && !lists(json_get(entry, "known"), hash)) {
            return true;
        }
    }
    g_autoptr(Grounds) today = gate_grounds(gate, &finding->anchor);
    g_autoptr(cJSON) stored = grounds_to_json(today);
    g_autoptr(Grounds) now = grounds_from_json(stored);
    g_autoptr(Grounds) then = grounds_from_json(json_get(entry, "grounds"));
    return !then || !now || !grounds_same_values(then, now) ||
           grounds_compare(now, then) != GROUNDS_HOLD;
}

static char *threat_model_fingerprint(const Gate *gate)
{
    const char *text = gate->audit->verifier.threat_model;
    return fingerprint_text(text ? text : "");
}

/* Under one threat model, asking again cannot take a bug out of scope. Under another, what was said
 * of its scope no longer holds. Returns whether the earlier verdict still does. */
static bool uphold_scope(const Gate *gate, Finding *finding, const cJSON *entry)
{
    g_autofree char *now = threat_model_fingerprint(gate);
    bool same_model = g_str_equal(json_string(entry, "threat_model", ""), now);
    if (!json_bool(entry, "out_of_scope", false)) {
        if (same_model) {
            g_clear_pointer(&finding->out_of_scope, g_free);
        }
        return true;
    }
    if (same_model && finding->verdict < VERDICT_CONFIRMED) {
        finding->out_of_scope = g_strdup(json_string(entry, "scope_reason", ""));
    }
    return same_model;
}

static void uphold(const Gate *gate, Finding *finding, const cJSON *entry)
{
    Severity severity = SEVERITY_LOW;
    bool was_verified =
        text_choice(json_string(entry, "verdict", ""), VERDICT_NAMES) >= VERDICT_CONFIRMED;
    if (!was_verified || !severity_parse(json_string(entry, "severity", ""), &severity)) {
        return;
    }
    /* New grounds free the verifier to refute or to downgrade. Being unsure is neither. */
    bool unsure =
        finding->verdict == VERDICT_UNVERIFIED && gate->audit->verifier.model && !finding->failure;
    if ((!unsure && has_new_grounds(gate, finding, entry)) || !uphold_scope(gate, finding, entry)) {
        return;
    }
    finding->claim->severity = MAX(finding->claim->severity, severity);
    finding->introduced |= json_bool(entry, "blamed", false);
    finding->predates = !finding->introduced && json_bool(entry, "predates", false);
    if (finding->verdict < VERDICT_CONFIRMED) {
        finding->rejection = NULL;
        g_clear_pointer(&finding->failure, g_free);
        finding_judge(
            finding, VERDICT_CONFIRMED,
            g_strdup("confirmed by an earlier run of the gate, and no change since refutes it"));
    }
}

static void remember(const FindingCache *cache, const Finding *finding)
{
    const Gate *gate = cache->gate;
    g_autoptr(cJSON) entry = finding_to_json(finding);
    json_set_number(entry, "memory", MEMORY_VERSION);
    json_set_bool(entry, "blamed", finding->introduced);
    json_set_bool(entry, "predates", finding->predates);
    g_autofree char *threat_model = threat_model_fingerprint(gate);
    json_set_string(entry, "threat_model", threat_model);
    g_autoptr(Grounds) grounds = gate_grounds(gate, &finding->anchor);
    json_set(entry, "grounds", grounds_to_json(grounds));
    json_set(entry, "known", edits_known(gate));
    cJSON *touched = cJSON_AddArrayToObject(entry, "touched");
    const GArray *files = gate->audit->workspace->files;
    for (unsigned i = 0; i < files->len && !change_find(gate->change, finding->claim->path); i++) {
        json_append_string(touched, g_array_index(files, ScopedFile, i).path);
    }
    g_autofree char *text = json_print(entry, false);
    g_autofree char *file = g_build_filename(cache->folder, finding->id, NULL);
    if (g_mkdir_with_parents(cache->folder, 0700) == 0) {
        file_write(file, text, strlen(text), NULL);
    }
}

static bool is_for_verifier(const Finding *finding)
{
    return finding->origin != ORIGIN_STATIC || finding->wants_verdict;
}

static bool stands_for(const Finding *finding, const CachedFinding *cached)
{
    const Anchor *anchor = &cached->anchor;
    return (finding->anchor.statement == anchor->statement ||
            sites_have(finding->also_at, anchor->tokenized, anchor->line)) &&
           is_for_verifier(finding) &&
           families_agree(finding_family(finding), json_string(cached->entry, "family", ""));
}

void finding_cache_save(FindingCache *cache, GPtrArray *findings)
{
    bool reviewed = cache->gate->audit->verifier.model != NULL;
    for (unsigned i = 0; i < cache->cached->len; i++) {
        const CachedFinding *cached = &g_array_index(cache->cached, CachedFinding, i);
        for (unsigned j = 0; j < findings->len; j++) {
            Finding *finding = findings->pdata[j];
            if (!stands_for(finding, cached)) {
                continue;
            }
            uphold(cache->gate, finding, cached->entry);
            if (reviewed && !finding->failure) {
                g_remove(cached->file);
            }
        }
    }
    g_ptr_array_sort(findings, finding_compare);
    for (unsigned i = 0; reviewed && cache->folder && i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        g_autofree char *file = g_build_filename(cache->folder, finding->id, NULL);
        bool open = finding->verdict != VERDICT_REJECTED && is_for_verifier(finding);
        if (open && !(finding->failure && g_file_test(file, G_FILE_TEST_EXISTS))) {
            remember(cache, finding);
        }
    }
}
