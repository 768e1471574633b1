#include "analyzers/dataflow/taint/summary_table.h"

#include <string.h>

#include "analyzers/dataflow/taint/call_components.h"
#include "base/hash.h"
#include "base/parallel.h"

/* These keep the work in line with the code. A function may have as many seeds as fit SEEDED_OPS.
 */
#define SEEDED_OPS 4000000
#define MIN_SEEDS 24
#define MAX_SEEDS 1000
#define MAX_RUNS 32 /* for one seed */

/* In `n = a(n); n = b(n); n = c(n)` each run would get one call further. After this many, a callee
 * that is unsolved is assumed to hand its input back, so that the rest are asked for at once. */
#define PATIENT_RUNS 4

#define FEWEST_SHARED_JOBS 12 /* a smaller round is over before another thread has woken */

/* The solving of one summary. */
typedef struct {
    Seed seed;
    StableKey key; /* of the function */
    FunctionId function;
    SummaryId id;
    const Summary *summary; /* the latest; NULL before the first run */
    const Summary *next;    /* from the current round */
    GPtrArray *callers;     /* of Job *, that have used it before it was final; or NULL */
    uint32_t awaited;       /* jobs of other components that it has used, and are not final */
    uint8_t runs;
    bool is_open; /* it is ready, running or waiting */
    bool is_final;
} Job;

typedef struct {
    GPtrArray *jobs; /* of Job *, that are not final; or NULL */
    uint32_t open;
} ComponentJobs;

struct SummaryTable {
    const TaintProgram *shared;
    FunctionTaint *functions;
    SummaryCache *cache;
    GPtrArray *jobs;       /* of Job *, by SummaryId */
    GHashTable *index;     /* the same, as a set */
    uint32_t *seed_counts; /* by FunctionId */
    uint32_t *component_ids;
    ComponentJobs *components;
    GPtrArray *ready; /* of Job *, for the next round */
};

static guint job_hash(const void *item)
{
    const Job *job = item;
    return hash_fast(&job->seed, sizeof job->seed) ^ job->key;
}

static gboolean job_equal(const void *left, const void *right)
{
    const Job *a = left;
    const Job *b = right;
    return a->key == b->key && memcmp(&a->seed, &b->seed, sizeof(Seed)) == 0;
}

SummaryTable *summary_table_new(const TaintProgram *shared, SummaryCache *cache,
                                FunctionTaint *functions)
{
    uint32_t count = program_function_count(shared->program);
    SummaryTable *table = g_new(SummaryTable, 1);
    *table = (SummaryTable){
        .shared = shared,
        .functions = functions,
        .cache = cache,
        .jobs = g_ptr_array_new_with_free_func(g_free),
        .index = g_hash_table_new(job_hash, job_equal),
        .seed_counts = g_new0(uint32_t, count),
        .component_ids = call_components_new(shared->program),
        .components = g_new0(ComponentJobs, count),
        .ready = g_ptr_array_new(),
    };
    return table;
}

void summary_table_free(SummaryTable *table)
{
    g_hash_table_unref(table->index);
    g_ptr_array_unref(table->jobs);
    g_ptr_array_unref(table->ready);
    g_free(table->seed_counts);
    g_free(table->component_ids);
    g_free(table->components);
    g_free(table);
}

static void append_job(GPtrArray **list, Job *job)
{
    if (!*list) {
        *list = g_ptr_array_new();
    }
    g_ptr_array_add(*list, job);
}

static ComponentJobs *component_of(const SummaryTable *table, const Job *job)
{
    return &table->components[table->component_ids[job->function]];
}

static void open_job(SummaryTable *table, Job *job)
{
    if (!job->is_open) {
        job->is_open = true;
        component_of(table, job)->open++;
        g_ptr_array_add(table->ready, job);
    }
}

static bool has_room(SummaryTable *table, FunctionId id)
{
    const Function *function = program_function(table->shared->program, id);
    if (!function_is_followed(function)) {
        return false;
    }
    bool fits =
        table->seed_counts[id]++ < CLAMP(SEEDED_OPS / function->ops.count, MIN_SEEDS, MAX_SEEDS);
    table->functions[id].caps |= fits ? 0 : CAP_SEEDS;
    return fits;
}

static Job *ask(SummaryTable *table, StableKey key, const Seed *seed)
{
    Job wanted = {*seed, key};
    Job *job = g_hash_table_lookup(table->index, &wanted);
    if (job) {
        return job;
    }
    job = g_memdup2(&wanted, sizeof wanted);
    job->function = stable_key_id(table->shared->function_keys, key);
    job->id = table->jobs->len;
    g_ptr_array_add(table->jobs, job);
    g_hash_table_add(table->index, job);
    if (has_room(table, job->function)) {
        append_job(&component_of(table, job)->jobs, job);
        open_job(table, job);
    } else {
        job->summary = &SUMMARY_EMPTY;
        job->is_final = true;
    }
    return job;
}

SummaryId summary_table_ask(SummaryTable *table, FunctionId function, const Seed *seed)
{
    return ask(table, stable_key(table->shared->function_keys, function), seed)->id;
}

const Summary *summary_table_get(const SummaryTable *table, SummaryId id)
{
    return ((const Job *)table->jobs->pdata[id])->summary;
}

/* ---- A round ---- */

static const Summary *find_summary(const void *data, StableKey callee, const Seed *seed)
{
    const SummaryTable *table = data;
    const Job *job = g_hash_table_lookup(table->index, &(Job){*seed, callee});
    return job ? job->summary : NULL;
}

typedef struct {
    SummaryTable *table;
    GPtrArray *jobs; /* sorted by function */
    GArray *files;   /* of Range: the jobs of each */
} Round;

static void run_file(uint32_t index, void *data)
{
    const Round *round = data;
    Range range = g_array_index(round->files, Range, index);
    for (uint32_t i = range.first; i < range.first + range.count; i++) {
        Job *job = round->jobs->pdata[i];
        CalleeLookup callees = {find_summary, round->table,
                                job->runs < PATIENT_RUNS ? &SUMMARY_EMPTY : &SUMMARY_ASSUMED};
        job->next = summary_cache_get(round->table->cache, job->function, &job->seed, &callees);
    }
}

static int compare_jobs(const void *left, const void *right)
{
    const Job *a = *(Job *const *)left;
    const Job *b = *(Job *const *)right;
    return (a->function > b->function) - (a->function < b->function);
}

static void run_jobs(SummaryTable *table, GPtrArray *jobs)
{
    g_ptr_array_sort(jobs, compare_jobs);
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(Range));
    FileId last = NONE;
    for (unsigned i = 0; i < jobs->len; i++) {
        FileId file =
            program_function_file(table->shared->program, ((Job *)jobs->pdata[i])->function);
        if (file != last) {
            g_array_append_vals(files, &(Range){i, 0}, 1);
        }
        g_array_index(files, Range, files->len - 1).count++;
        last = file;
    }
    Round round = {table, jobs, files};
    if (jobs->len >= FEWEST_SHARED_JOBS) {
        parallel_for(files->len, run_file, &round);
        return;
    }
    for (uint32_t i = 0; i < files->len; i++) {
        run_file(i, &round);
    }
}

/* ---- Between rounds ---- */

static void publish(SummaryTable *table, Job *job)
{
    bool changed = job->next->effect != (job->summary ? job->summary->effect : 0);
    job->summary = job->next;
    job->runs++;
    for (unsigned i = 0; changed && job->callers && i < job->callers->len; i++) {
        Job *caller = job->callers->pdata[i];
        if (caller->runs < MAX_RUNS) {
            open_job(table, caller);
        } else if (!caller->is_open) {
            table->functions[caller->function].caps |= CAP_RUNS;
        }
    }
}

static void ask_for_callees(SummaryTable *table, Job *job)
{
    const Pass *passes = summary_part(job->summary, PART_PASSES);
    for (uint32_t i = 0; i < job->summary->counts[PART_PASSES]; i++) {
        Job *callee = ask(table, passes[i].callee, &passes[i].seed);
        if (!callee->is_final) {
            append_job(&callee->callers, job);
            job->awaited += component_of(table, callee) != component_of(table, job);
        }
    }
}

/* Adds the jobs that have nothing more to wait for to `released`. */
static void finish_component(const SummaryTable *table, ComponentJobs *component,
                             GPtrArray *released)
{
    g_autoptr(GPtrArray) jobs = g_steal_pointer(&component->jobs);
    for (unsigned i = 0; i < jobs->len; i++) {
        Job *job = jobs->pdata[i];
        job->is_final = true;
        table->functions[job->function].caps |= job->summary->caps;
        g_autoptr(GPtrArray) callers = g_steal_pointer(&job->callers);
        for (unsigned j = 0; callers && j < callers->len; j++) {
            Job *caller = callers->pdata[j];
            if (component_of(table, caller) != component && --caller->awaited == 0) {
                g_ptr_array_add(released, caller);
            }
        }
    }
}

/* Runs a job again if a callee's summary is not what it used, and otherwise closes it. */
static void review(SummaryTable *table, Job *job, GPtrArray *released)
{
    if (!summary_is_current(job->summary, &(CalleeLookup){find_summary, table, &SUMMARY_EMPTY})) {
        if (job->runs < MAX_RUNS) {
            g_ptr_array_add(table->ready, job);
            return;
        }
        table->functions[job->function].caps |= CAP_RUNS;
    }
    job->is_open = false;
    ComponentJobs *component = component_of(table, job);
    if (--component->open == 0) {
        finish_component(table, component, released);
    }
}

void summary_table_solve(SummaryTable *table)
{
    while (table->ready->len) {
        g_autoptr(GPtrArray) jobs = table->ready;
        table->ready = g_ptr_array_new();
        run_jobs(table, jobs);

        g_autoptr(GPtrArray) released = g_ptr_array_new();
        for (unsigned i = 0; i < jobs->len; i++) {
            Job *job = jobs->pdata[i];
            publish(table, job);
            ask_for_callees(table, job);
            if (!job->awaited) {
                g_ptr_array_add(released, job);
            }
        }
        for (unsigned i = 0; i < released->len; i++) {
            review(table, released->pdata[i], released);
        }
    }
    summary_cache_trim(table->cache);
}
