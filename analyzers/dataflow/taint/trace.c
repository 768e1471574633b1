#include "analyzers/dataflow/taint/trace.h"

#include "analyzers/ir/operands.h"

#define MAX_NESTING 2   /* of helpers whose insides a path shows */
#define MAX_DETAILED 24 /* steps, after which it shows no more insides */
#define HEAD_STEPS 32   /* that are shown from the start of any path */
#define TAIL_STEPS 32   /* and from its end */

struct TraceTable {
    const Program *program;
    GArray *steps;
    GArray *confluences;
};

TraceTable *trace_table_new(const Program *program)
{
    TraceTable *trace = g_new0(TraceTable, 1);
    trace->program = program;
    trace->steps = g_array_set_size(g_array_new(false, true, sizeof(TraceNode)), 1);
    trace->confluences = g_array_new(false, false, sizeof(Confluence));
    return trace;
}

void trace_table_free(TraceTable *trace)
{
    g_array_unref(trace->steps);
    g_array_unref(trace->confluences);
    g_free(trace);
}

const TraceNode *trace_table_step(const TraceTable *trace, StepId step)
{
    return &g_array_index(trace->steps, TraceNode, step);
}

StepId trace_table_add(TraceTable *trace, TraceNode step)
{
    const TraceNode *previous = trace_table_step(trace, step.previous);
    step.source = step.previous ? previous->source : step.source;
    step.length = MIN(previous->length + 1, UINT16_MAX);
    step.head = step.length <= HEAD_STEPS ? trace->steps->len : previous->head;
    return g_array_append_val(trace->steps, step)->len - 1;
}

StepId trace_table_last(const TraceTable *trace)
{
    return trace->steps->len - 1;
}

void trace_table_set_inner(TraceTable *trace, StepId step, StepId inner)
{
    g_array_index(trace->steps, TraceNode, step).inner = inner;
}

void trace_table_add_confluence(TraceTable *trace, StepId step, const Taint *other)
{
    if (step && other->step && other->step != step && !other->doubts) {
        Confluence confluence = {step, other->step, other->safe | other->checked};
        g_array_append_val(trace->confluences, confluence);
    }
}

static int by_step(const void *left, const void *right)
{
    const Confluence *a = left;
    const Confluence *b = right;
    return (a->step > b->step) - (a->step < b->step);
}

void trace_table_sort_confluences(TraceTable *trace)
{
    g_array_sort(trace->confluences, by_step);
}

const Confluence *trace_table_confluences(const TraceTable *trace, StepId step, uint32_t *out_count)
{
    const Confluence *all = (const Confluence *)trace->confluences->data;
    guint first = 0;
    *out_count = 0;
    if (!g_array_binary_search(trace->confluences, &(Confluence){step}, by_step, &first)) {
        return NULL;
    }
    while (first > 0 && all[first - 1].step == step) {
        first--;
    }
    while (first + *out_count < trace->confluences->len && all[first + *out_count].step == step) {
        ++*out_count;
    }
    return &all[first];
}

static bool trace_table_visits(const TraceTable *trace, StepId last, FunctionId function)
{
    for (; last; last = trace_table_step(trace, last)->previous) {
        const TraceNode *step = trace_table_step(trace, last);
        if (step->function == function ||
            (step->inner && trace_table_step(trace, step->inner)->function == function)) {
            return true;
        }
    }
    return false;
}

static void add_function(PathFunctions *path, FunctionId function)
{
    path->filter[function / 64 % G_N_ELEMENTS(path->filter)] |= 1ULL << function % 64;
}

PathFunctions trace_table_functions(const TraceTable *trace, StepId last)
{
    PathFunctions path = {trace, last};
    for (; last; last = trace_table_step(trace, last)->previous) {
        const TraceNode *step = trace_table_step(trace, last);
        add_function(&path, step->function);
        if (step->inner) {
            add_function(&path, trace_table_step(trace, step->inner)->function);
        }
    }
    return path;
}

bool path_visits(const PathFunctions *path, FunctionId function)
{
    return path->filter[function / 64 % G_N_ELEMENTS(path->filter)] >> function % 64 & 1 &&
           trace_table_visits(path->trace, path->last, function);
}

static const char *function_name(const Program *program, FunctionId function)
{
    const IrFile *ir = program_ir(program, program_function_file(program, function));
    return ir_text(ir, program_function(program, function)->qualified);
}

static void write_place(GString *note, const char *before, const IrFile *ir, PlaceId place)
{
    g_string_append_c(g_string_append(note, before), '`');
    place_spell(ir, place, note);
    g_string_append_c(note, '`');
}

static void write_name(GString *note, const char *before, const char *name)
{
    g_string_append_c(g_string_append(note, before), '`');
    g_string_append_c(g_string_append(note, name), '`');
}

static void write_note(const Program *program, const IrFile *ir, const TraceNode *step,
                       GString *note)
{
    switch ((StepKind)step->kind) {
    case STEP_SOURCE:
        write_place(note, "", ir, step->subject);
        g_string_append_printf(note, " %s input from %s",
                               step->source->subject == SUBJECT_CALL ? "takes" : "holds",
                               step->source->origin);
        break;
    case STEP_ASSIGN:
        write_place(note, "assigned to ", ir, step->subject);
        break;
    case STEP_ARGUMENT:
        write_name(note, "passed to ", function_name(program, step->subject));
        break;
    case STEP_PARAMETER:
        write_place(note, "received as ", ir, step->subject);
        break;
    case STEP_RETURN:
        write_name(note, "returned by ", function_name(program, step->function));
        break;
    case STEP_RESULT:
        write_name(note, "comes back from ", function_name(program, step->subject));
        break;
    case STEP_STORE:
    case STEP_LOAD:
        write_name(note, step->kind == STEP_STORE ? "stored in " : "read from ",
                   program_field_name(program, step->subject));
        break;
    }
}

/* The steps of a path, last first. NULL stands for those that are left out. */
static GPtrArray *collect(const TraceTable *trace, StepId id)
{
    GPtrArray *path = g_ptr_array_new();
    StepId callers[MAX_NESTING];
    unsigned depth = 0;
    while (id) {
        const TraceNode *step = trace_table_step(trace, id);
        g_ptr_array_add(path, (TraceNode *)step);
        id = step->previous;
        if (step->inner && depth < MAX_NESTING && path->len < MAX_DETAILED) {
            callers[depth++] = step->previous;
            id = step->inner;
        } else if (step->kind == STEP_PARAMETER && depth > 0) {
            id = callers[--depth];
        } else if (!depth && path->len >= TAIL_STEPS && step->length > HEAD_STEPS + 1) {
            g_ptr_array_add(path, NULL);
            id = step->head;
        }
    }
    return path;
}

void trace_table_describe(const TraceTable *trace, StepId last, GStringChunk *notes, GArray *steps)
{
    g_autoptr(GPtrArray) path = collect(trace, last);
    g_autoptr(GString) note = g_string_new(NULL);
    FlowStep flow_step = {.file = NONE};
    for (unsigned i = path->len; i-- > 0;) {
        const TraceNode *step = path->pdata[i];
        if (!step) {
            continue;
        }
        bool follows_gap = i + 1 < path->len && !path->pdata[i + 1];
        FileId file = program_function_file(trace->program, step->function);
        const IrFile *ir = program_ir(trace->program, file);
        uint32_t line = ir_line(ir, step->offset);
        bool is_minor = step->kind == STEP_ASSIGN || step->kind == STEP_RETURN;
        if (is_minor && !follows_gap && file == flow_step.file && line == flow_step.line) {
            continue;
        }
        flow_step = (FlowStep){file, line, step->function};
        if (notes) {
            g_string_assign(note, follows_gap ? "after steps that are not shown, " : "");
            write_note(trace->program, ir, step, note);
            flow_step.note = g_string_chunk_insert_const(notes, note->str);
        }
        g_array_append_val(steps, flow_step);
    }
}
