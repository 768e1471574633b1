/* Where untrusted input enters, where it goes, and which known APIs each file uses.
 *
 * No path means unknown: half of real bugs have no sink. Results are borrowed unless stated, and
 * come in a stable order. Safe on any thread. */
#pragma once

#include "analyzers/program/program.h"
#include "base/disk_cache.h"
#include "rules/loader/rules.h"

/* One step of a flow. */
typedef struct {
    FileId file;
    uint32_t line;
    FunctionId function;
    const char *note; /* "`read_obj` reads guest memory", "stored in `Ring.head`" */
} FlowStep;

/* Whether what a sink needs does hold, from the worst answer up. */
typedef enum {
    SINK_VIOLATED,  /* there is a test, and input that passes it does harm */
    SINK_UNGUARDED, /* no test of the kind that the sink needs was seen */
    SINK_UNPROVED,  /* there is such a test, and we cannot tell whether it is enough */
    SINK_PROVED,    /* as far as the analysis sees; it never refutes a claim by itself */
} SinkAnswer;

/* "violated", "unguarded", "unproved" and "proved", as in JSON. */
extern const char *const SINK_ANSWER_NAMES[];

typedef struct Flow {
    const BugClass *bug_class;
    const char *origin;    /* who controls the input: "guest memory", "a network peer" */
    const char *sink;      /* what it reaches: "the size of `memcpy`" */
    const FlowStep *steps; /* from the source to the sink, both included */
    uint32_t step_count;
    uint32_t input;    /* the last step before the sink, as the solver numbers them; or 0 */
    OpId sink_op;      /* in the file of the last step */
    const char *check; /* the name of the check that reports it; NULL for a sink of the rules */
    SinkAnswer answer;
    /* The numbers behind the answer, or "": "`n` is in [0, 4096] by line 7; `b` holds 16". */
    const char *reason;
    bool checked;     /* the answer is SINK_UNPROVED or SINK_PROVED */
    bool weak;        /* from the program's own arguments or environment */
    bool guessed;     /* rests on a guess: a call resolved by name, a field of many objects */
    bool lead;        /* worth reporting with no model: unchecked, and none of the above */
    bool is_distinct; /* it is the same bug only as flows to the same `sink` */
    bool repeat;      /* would be a lead, but its function has an earlier one of the same cause */
    const struct Flow *next_repeat; /* of this lead, or of the lead that this repeats; or NULL */
} Flow;

/* One place where a rule matched. */
typedef struct {
    Signal signal;
    uint32_t line;
    FunctionId function; /* or NONE */
    const char *text;    /* a reason that holds when the line is opened */
    bool tainted;        /* untrusted input reaches it */
} SignalMatch;

/* What the analysis knows of one function. */
typedef struct {
    const char *entry;    /* who calls it, if it is an entry point: "guest MMIO"; else NULL */
    uint32_t distance;    /* calls from the nearest entry point or reader of input; or NONE */
    const Call *via;      /* the last edge of that shortest chain; NULL at its start */
    bool weak;            /* the chain starts at a weak source, or at what is merely exported */
    uint32_t tainted_ops; /* ops with an untrusted operand */
    const char *origin;   /* of that input, if there is any */
} Reachability;

typedef struct Flows Flows;

struct Check;

/* The arguments must outlive the result. `checks` ends with NULL. `cache` may be NULL. */
Flows *flows_new(const Program *program, const Rules *rules, const struct Check *const *checks,
                 DiskCache *cache);
void flows_free(Flows *flows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Flows, flows_free)

/* Moves to a `program` with the same functions, in which the files that have `changed`, by FileId,
 * have more ops and types. The old program is not read. Input is followed anew, but only those
 * files are judged again, which is most of the work. Earlier results may no longer be used. */
void flows_update(Flows *flows, const Program *program, const bool *changed,
                  struct DiskCache *cache);

/* One flow for each sink that input reaches and each report of a check, sorted by the sink's file
 * and line. */
uint32_t flows_count(const Flows *flows);
const Flow *flows_get(const Flows *flows, uint32_t index);

/* A file's SignalMatchs outside test code, sorted by line: all nine signals. Never NULL. */
const GArray *flows_signals(const Flows *flows, FileId file);

const Reachability *flows_reachability(const Flows *flows, FunctionId function);

/* How input reaches a line, sink or no sink: FlowSteps from the source, or none. Notes last as long
 * as `flows`. The caller frees the array. */
GArray *flows_trace_to(const Flows *flows, FileId file, uint32_t line);

/* The same without notes, which are most of the cost. */
GArray *flows_places_to(const Flows *flows, FileId file, uint32_t line);

/* The answer in words, with its reason: "a wrong check: `n` is in...". The caller frees it. */
char *flow_explain(const Flow *flow);

/* "input from a peer reaches the size of `memcpy`"; just the sink, for a flaw that needs no input.
 * The caller frees it. */
char *flow_describe(const Flow *flow);

/* For further questions about values: see values/terms.h. */
const struct ValueProgram *flows_values(const Flows *flows);

/* Whether input was followed only in part in a function. */
bool flows_is_capped(const Flows *flows, FunctionId function);

/* Says where work was capped, so that flows may be lost; NULL if nowhere. The caller frees it. */
char *flows_warning(const Flows *flows);

static inline const FlowStep *flow_sink(const Flow *flow)
{
    return &flow->steps[flow->step_count - 1];
}
