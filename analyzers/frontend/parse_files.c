#include "analyzers/frontend/parse_files.h"

#include <stdlib.h>
#include <string.h>

#include "analyzers/frontend/preprocess/headers.h"
#include "analyzers/ir/serialize.h"
#include "analyzers/source/tree.h"
#include "base/error.h"
#include "base/file.h"
#include "base/ipc.h"
#include "base/parallel.h"
#include "base/worker_pool.h"

/* lower_source() keeps to tighter limits of its own. These are for a parser that ignores them. */
static const WorkLimits LIMITS = {.memory = 2048 * MIB, .seconds = 30, .is_frugal = true};

enum {
    QUESTION_LANGUAGE,
    QUESTION_PATH,
    QUESTION_TEXT,
    QUESTION_MACROS,
};

struct Indexer {
    SourceTree *tree;
    DiskCache *cache;
    WorkerPool *parsers;
    GAsyncQueue *unsaved;  /* of Unsaved */
    HeaderMacros *headers; /* or NULL */
};

typedef struct {
    char *key;
    GBytes *packed;
} Unsaved;

typedef struct {
    FileId file;
    size_t size;
    IrFile *ir;
    GError *error;
} ParseTask;

typedef struct {
    Indexer *indexer;
    ParseTask *tasks;
} ParseBatch;

static GBytes *respond_with_ir(const char *const *request, GError **error)
{
    LanguageId language = strtoul(request[QUESTION_LANGUAGE], NULL, 10);
    const char *text = request[QUESTION_TEXT];
    ParseJob job = {language, request[QUESTION_PATH], text, strlen(text), request[QUESTION_MACROS]};
    g_autoptr(IrFile) ir = lower_source(&job, error);
    return ir ? ir_serialize(ir) : NULL;
}

static void serve_ir(int socket)
{
    ipc_serve(socket, respond_with_ir);
}

static GBytes *request_ir(Indexer *indexer, const ParseJob *job, const char *macros, GError **error)
{
    g_autofree char *language = g_strdup_printf("%d", job->language);
    const char *const request[] = {language, job->path, job->text, macros, NULL};
    return worker_pool_request(indexer->parsers, request, LIMITS, error);
}

Indexer *indexer_new(SourceTree *tree, DiskCache *cache, ForkServer *fork_server)
{
    Indexer *indexer = g_new(Indexer, 1);
    *indexer = (Indexer){tree, cache, worker_pool_new(fork_server, serve_ir), g_async_queue_new()};
    return indexer;
}

void indexer_save(Indexer *indexer)
{
    for (Unsaved *entry = NULL; (entry = g_async_queue_try_pop(indexer->unsaved));) {
        disk_cache_put(indexer->cache, entry->key, entry->packed, NULL);
        g_free(entry->key);
        g_bytes_unref(entry->packed);
        g_free(entry);
    }
}

void indexer_free(Indexer *indexer)
{
    if (indexer) {
        indexer_save(indexer);
        g_async_queue_unref(indexer->unsaved);
        worker_pool_free(indexer->parsers);
        header_macros_unref(indexer->headers);
        g_free(indexer);
    }
}

void indexer_read_headers(Indexer *indexer, const Rules *rules, const Indexer *sibling)
{
    indexer->headers = header_macros_new(indexer->tree, rules, sibling ? sibling->headers : NULL);
}

static char *macros_for(const Indexer *indexer, const ParseJob *job)
{
    return indexer->headers && language_is_c_family(job->language)
               ? header_macros_for(indexer->headers, job->path, job->text)
               : g_strdup("");
}

bool indexer_reads_alike(const Indexer *indexer, const Indexer *sibling, FileId file)
{
    const SourceFile *entry = source_tree_file(indexer->tree, file);
    if (indexer->headers == sibling->headers || !language_is_c_family(entry->language)) {
        return true;
    }
    ParseJob job = {entry->language, entry->path};
    g_autofree char *text = source_tree_read(indexer->tree, file, &job.length, NULL);
    job.text = text ? text : "";
    g_autofree char *here = macros_for(indexer, &job);
    g_autofree char *there = macros_for(sibling, &job);
    return g_str_equal(here, there);
}

IrFile *indexer_lower(Indexer *indexer, const ParseJob *job, GError **error)
{
    g_autofree char *macros = macros_for(indexer, job);
    g_autofree char *label =
        g_strdup_printf("facts %d %zu %s%s", job->language, strlen(macros), macros, job->path);
    g_autofree char *key = disk_cache_key(indexer->cache, label, job->text, job->length);
    g_autoptr(GBytes) stored = disk_cache_get(indexer->cache, key);
    IrFile *ir = stored ? ir_deserialize(stored, job->length, NULL) : NULL;
    g_autoptr(GBytes) packed = ir ? NULL : request_ir(indexer, job, macros, error);
    ir = packed ? ir_deserialize(packed, job->length, error) : ir;
    if (ir && key) {
        g_strlcpy(ir->source_digest, key, sizeof ir->source_digest);
    }
    if (ir && key && packed) {
        Unsaved entry = {g_steal_pointer(&key), g_steal_pointer(&packed)};
        g_async_queue_push(indexer->unsaved, g_memdup2(&entry, sizeof entry));
    }
    return ir;
}

static void run_task(uint32_t index, void *data)
{
    const ParseBatch *run = data;
    ParseTask *task = &run->tasks[index];
    SourceTree *tree = run->indexer->tree;
    size_t length = 0;
    g_autofree char *text = source_tree_read(tree, task->file, &length, &task->error);
    if (text) {
        source_tree_pin(tree, task->file, text, length);
        const SourceFile *file = source_tree_file(tree, task->file);
        ParseJob job = {file->language, file->path, text, length};
        task->ir = indexer_lower(run->indexer, &job, &task->error);
    }
}

static int largest_first(const void *a, const void *b)
{
    size_t first = ((const ParseTask *)a)->size;
    size_t second = ((const ParseTask *)b)->size;
    return (first < second) - (first > second);
}

/* Large files start first, so that no worker is left with one at the end. */
static GArray *plan_tasks(const SourceTree *tree, const GPtrArray *ir)
{
    GArray *tasks = g_array_new(false, false, sizeof(ParseTask));
    for (FileId id = 0; id < source_tree_count(tree); id++) {
        const SourceFile *file = source_tree_file(tree, id);
        if (file->language && !file->skipped && !ir->pdata[id]) {
            g_array_append_vals(tasks, &(ParseTask){.file = id, .size = file->size}, 1);
        }
    }
    g_array_sort(tasks, largest_first);
    return tasks;
}

void indexer_run(Indexer *indexer, GPtrArray *ir)
{
    SourceTree *tree = indexer->tree;
    g_autoptr(GArray) tasks = plan_tasks(tree, ir);
    ParseBatch run = {indexer, (ParseTask *)tasks->data};
    parallel_for_waiting(tasks->len, run_task, &run);
    worker_pool_stop_idle(indexer->parsers);

    for (ParseTask *task = run.tasks; task && task < run.tasks + tasks->len; task++) {
        ir->pdata[task->file] = task->ir;
        if (task->ir) {
            tree->entries[task->file].file.language = task->ir->language;
        } else {
            source_tree_fail(tree, task->file, task->error->message);
            g_error_free(task->error);
        }
    }
}

IrFile *indexer_inspect(Indexer *indexer, FileId file, GError **error)
{
    const SourceFile *entry = source_tree_file(indexer->tree, file);
    if (!entry->language || entry->failed) {
        fail(error, "%s", entry->skipped ? entry->skipped : "not source code");
        return NULL;
    }
    size_t length = 0;
    g_autofree char *text = source_tree_read(indexer->tree, file, &length, error);
    ParseJob job = {entry->language, entry->path, text, length};
    return text ? indexer_lower(indexer, &job, error) : NULL;
}
