#include "analyzers/dataflow/taint/summary_cache.h"

#include <string.h>

#include "analyzers/dataflow/taint/interpreter/function_digest.h"
#include "analyzers/ir/serialize.h"
#include "base/hash.h"
#include "base/parallel.h"

/* What is worked out about functions is dropped when they have so many places in all. */
#define MAX_PLANNED_PLACES 500000

typedef struct {
    const Summary *summary;
    bool is_used;
} StoredSummary;

typedef struct {
    char *key;       /* NULL if there is no disk */
    GBytes *entry;   /* from the disk: summaries one after another. Or NULL */
    GArray *stored;  /* of StoredSummary, into `entry`, sorted by code and seed */
    GPtrArray *made; /* of Summary *: those that the entry lacks. NULL until the file is opened */
} FileSummaries;

typedef struct {
    TaintFunctionInfo *info; /* NULL until it is interpreted */
    bool is_read;            /* the rest is set */
    GArray *facts;           /* may be NULL */
    uint64_t digest;         /* 0 if there is no disk */
} FunctionCode;

struct SummaryCache {
    const TaintProgram *shared;
    DiskCache *disk;
    FileSummaries *files;
    FunctionCode *functions;
    guint planned_places; /* atomic */
};

SummaryCache *summary_cache_new(const TaintProgram *shared, DiskCache *disk)
{
    SummaryCache *cache = g_new(SummaryCache, 1);
    *cache = (SummaryCache){shared, disk,
                            g_new0(FileSummaries, source_tree_count(program_tree(shared->program))),
                            g_new0(FunctionCode, program_function_count(shared->program))};
    return cache;
}

static int compare_subjects(const Summary *a, const Summary *b)
{
    if (a->code != b->code) {
        return a->code < b->code ? -1 : 1;
    }
    return memcmp(&a->seed, &b->seed, sizeof(Seed));
}

static int compare_stored(const void *left, const void *right)
{
    return compare_subjects(((const StoredSummary *)left)->summary,
                            ((const StoredSummary *)right)->summary);
}

static void index_entry(FileSummaries *file)
{
    size_t left = 0;
    const char *next = g_bytes_get_data(file->entry, &left);
    while (left >= sizeof(Summary) && summary_size((const Summary *)next) <= left) {
        StoredSummary stored = {(const Summary *)next};
        g_array_append_val(file->stored, stored);
        left -= summary_size(stored.summary);
        next += summary_size(stored.summary);
    }
    g_array_sort(file->stored, compare_stored);
}

static FileSummaries *open_file(SummaryCache *cache, FileId id)
{
    FileSummaries *file = &cache->files[id];
    if (file->made) {
        return file;
    }
    file->made = g_ptr_array_new_with_free_func(g_free);
    file->stored = g_array_new(false, false, sizeof(StoredSummary));
    if (!cache->disk) {
        return file;
    }
    const Program *program = cache->shared->program;
    g_autofree char *code = ir_digest(program_ir(program, id));
    g_autofree char *label = g_strjoin(" ", "summaries", rules_digest(cache->shared->rules),
                                       source_tree_file(program_tree(program), id)->path, NULL);
    file->key = disk_cache_key(cache->disk, label, code, strlen(code));
    file->entry = disk_cache_get(cache->disk, file->key);
    if (file->entry) {
        index_entry(file);
    }
    return file;
}

/* The position of the first stored summary that is not ahead of `wanted`. */
static unsigned seek_stored(const GArray *stored, const Summary *wanted)
{
    unsigned low = 0;
    for (unsigned high = stored->len; low < high;) {
        unsigned middle = low + (high - low) / 2;
        if (compare_subjects(g_array_index(stored, StoredSummary, middle).summary, wanted) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static const Summary *find_stored(const TaintProgram *shared, FileSummaries *file, FunctionId id,
                                  const Summary *wanted, const CalleeLookup *callees)
{
    for (unsigned i = seek_stored(file->stored, wanted); i < file->stored->len; i++) {
        StoredSummary *stored = &g_array_index(file->stored, StoredSummary, i);
        if (compare_subjects(stored->summary, wanted) != 0) {
            break;
        }
        if (summary_is_current(stored->summary, callees) &&
            summary_is_valid(stored->summary, shared, program_function(shared->program, id))) {
            stored->is_used = true;
            return stored->summary;
        }
    }
    return NULL;
}

const Summary *summary_cache_get(SummaryCache *cache, FunctionId function, const Seed *seed,
                                 const CalleeLookup *callees)
{
    const TaintProgram *shared = cache->shared;
    FileSummaries *file = open_file(cache, program_function_file(shared->program, function));
    FunctionCode *code = &cache->functions[function];
    if (!code->is_read) {
        code->is_read = true;
        code->facts = local_facts_new(matches_origins(shared->matches), function);
        code->digest = cache->disk ? function_digest(shared, function, code->facts) : 0;
    }
    const Summary *stored =
        find_stored(shared, file, function, &(Summary){*seed, code->digest}, callees);
    if (stored) {
        return stored;
    }
    if (!code->info) {
        code->info = plan_new(shared, function, code->facts);
        g_atomic_int_add(&cache->planned_places, code->info->function->places.count);
    }
    Summary *made = summarise(code->info, seed, callees);
    made->code = code->digest;
    g_ptr_array_add(file->made, made);
    return made;
}

void summary_cache_trim(SummaryCache *cache)
{
    if (cache->planned_places > MAX_PLANNED_PLACES) {
        cache->planned_places = 0;
        for (FunctionId id = 0; id < program_function_count(cache->shared->program); id++) {
            g_clear_pointer(&cache->functions[id].info, plan_free);
        }
    }
}

static void append_summary(GByteArray *entry, const Summary *summary)
{
    g_byte_array_append(entry, (const uint8_t *)summary, summary_size(summary));
}

static void append_stored(GByteArray *entry, const GArray *all, bool is_used, size_t limit)
{
    for (unsigned i = 0; i < all->len && entry->len < limit; i++) {
        const StoredSummary *stored = &g_array_index(all, StoredSummary, i);
        if (stored->is_used == is_used) {
            append_summary(entry, stored->summary);
        }
    }
}

/* What was not used may serve another version, such as a gate's base. It gets half of the entry. */
static void save_file(DiskCache *disk, const FileSummaries *file)
{
    GByteArray *entry = g_byte_array_new();
    for (unsigned i = 0; i < file->made->len; i++) {
        append_summary(entry, file->made->pdata[i]);
    }
    append_stored(entry, file->stored, true, SIZE_MAX);
    append_stored(entry, file->stored, false, 2 * (size_t)entry->len);
    g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(entry);
    disk_cache_put(disk, file->key, bytes, NULL);
}

static void close_file(uint32_t id, void *data)
{
    SummaryCache *cache = data;
    FileSummaries *file = &cache->files[id];
    if (!file->made) {
        return;
    }
    if (file->key && file->made->len) {
        save_file(cache->disk, file);
    }
    Range functions = program_file_functions(cache->shared->program, id);
    for (uint32_t i = 0; i < functions.count; i++) {
        plan_free(cache->functions[functions.first + i].info);
        g_clear_pointer(&cache->functions[functions.first + i].facts, g_array_unref);
    }
    g_ptr_array_unref(file->made);
    g_array_unref(file->stored);
    g_bytes_unref(file->entry);
    g_free(file->key);
}

void summary_cache_free(SummaryCache *cache)
{
    parallel_for(source_tree_count(program_tree(cache->shared->program)), close_file, cache);
    g_free(cache->files);
    g_free(cache->functions);
    g_free(cache);
}
