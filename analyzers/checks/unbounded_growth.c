/* A collection that outlives the request, that a peer can add to, and whose size nothing tests.
 *
 *     self.sessions.insert(request.id, Session::new());
 *     self.pending += data
 */
#include <string.h>

#include "analyzers/checks/registry.h"
#include "analyzers/ir/words.h"

#define MAX_USES 200
#define MAX_STEPS 6 /* from a use of the field to the test of its size */
#define HARMLESS_KEY_BITS 16

typedef struct {
    OpId op;
    PlaceId collection;
    PlaceId added; /* the key, if there is one */
    bool is_keyed;
} Growth;

static bool is_ordering(const IrFile *ir, const Op *op)
{
    int64_t number = 2;
    place_to_integer(ir, ir_operand(ir, op, 1), &number);
    return op->kind == OP_COMPARE && strpbrk(ir_text(ir, op->name), "<>") && number > 1;
}

/* A removal that waits for another message from the peer limits nothing. */
static bool tidies_up(const CheckRun *run, OpSite site, StepId input)
{
    if (!check_role(run, site, PURPOSE_REMOVAL)) {
        return false;
    }
    const IrFile *ir = program_ir(run->program, program_function_file(run->program, site.function));
    const Op *call = &ir->ops.at[site.op];
    const PlaceTaint *key = solution_input(run->evaluation->shared->solution, site.function,
                                           program_function(run->program, site.function),
                                           ir_operand(ir, call, call->operand_count - 1));
    return !key || key->doubts || key->is_shared || check_same_source(run, key->step, input);
}

/* Whether what is computed from one use of the field tests its size, or makes room in it. */
static bool use_limits(const CheckRun *run, FieldUse use, const Growth *insertion, StepId input)
{
    const IrFile *ir = program_ir(run->program, program_function_file(run->program, use.function));
    const Function *function = program_function(run->program, use.function);
    OpId id = use.op;
    for (int i = 0; i < MAX_STEPS && id != NONE; i++) {
        const Op *op = &ir->ops.at[id];
        OpSite site = {use.function, id};
        if (op->kind == OP_INDEX) { /* `del table[key]` uses nothing */
            return !(op->flags & OP_WRITE) && op_reading(ir, function, id) == NONE;
        }
        if (check_role(run, site, PURPOSE_KEYED_INSERTION)) {
            return false;
        }
        if (is_ordering(ir, op) || (insertion->is_keyed && tidies_up(run, site, input)) ||
            (op->kind == OP_RETURN && i > 0 &&
             check_role(run, (OpSite){use.function, id - 1}, PURPOSE_SIZE))) {
            return true;
        }
        id = op_reading(ir, function, id);
    }
    return false;
}

static bool is_limited(const CheckRun *run, FieldId field, const Growth *insertion, StepId input)
{
    FieldUses uses = program_field_uses(run->program, field);
    for (uint32_t i = 0; i < uses.count; i++) {
        if (i == MAX_USES || use_limits(run, uses.at[i], insertion, input)) {
            return true;
        }
    }
    /* A class of the project, such as a cache, may keep its own limit. */
    return program_place_type_site(run->program, program_function_file(run->program, run->id),
                                   insertion->collection)
                   .file != NONE &&
           !run->traits->integer_bits;
}

/* The field that a place is, or is a window on, unless that belongs to an object being built. */
static FieldId lasting_field(const CheckRun *run, PlaceId place, OpId user)
{
    FileId file = program_function_file(run->program, run->id);
    FieldId field = program_place_field(run->program, file, place);
    field = field == NONE ? program_place_alias(run->program, file, place) : field;
    if (field != NONE && run->ir->places.at[place].kind == PLACE_LOCAL &&
        !run->traits->marks_mutable_borrows) {
        return NONE; /* `text = self.text; text += more` leaves the field as it is */
    }
    for (int i = 0; i < MAX_STEPS * 2 && place != NONE && field != NONE; i++) {
        place = ir_place_root(run->ir, place);
        PlaceKind kind = run->ir->places.at[place].kind;
        if (kind == PLACE_SELF || kind == PLACE_PARAMETER || kind == PLACE_GLOBAL) {
            return i > 0 && kind == PLACE_GLOBAL ? NONE : field;
        }
        user = op_assigning(run->ir, run->function, place, user);
        place = user == NONE || check_op(run, user)->kind == OP_CONSTRUCT
                    ? NONE
                    : ir_operand(run->ir, check_op(run, user), 0);
    }
    return NONE;
}

static void check_insertion(CheckRun *run, Growth insertion)
{
    const PlaceTaint *input =
        insertion.collection == NONE ? NULL : check_input(run, insertion.added);
    if (!input || input->is_shared ||
        (insertion.is_keyed && input->width && input->width <= HARMLESS_KEY_BITS) ||
        name_suggests(run->rules, check_source(run, input->step)->origin, PURPOSE_FINITE)) {
        return;
    }
    FieldId field = lasting_field(run, insertion.collection, insertion.op);
    if (field == NONE || is_limited(run, field, &insertion, input->step)) {
        return;
    }
    check_report(run, (CheckReport){"unbounded-allocation", insertion.op, input->step,
                                    check_text(run, "`%s`, which it makes grow",
                                               program_field_name(run->program, field)),
                                    "nothing compares its size with a limit"});
}

static bool is_map(const CheckRun *run, PlaceId place)
{
    FieldId field = place == NONE
                        ? NONE
                        : program_place_field(run->program,
                                              program_function_file(run->program, run->id), place);
    return field != NONE && (!run->traits->integer_bits ||
                             g_str_has_prefix(program_field_type(run->program, field), "map["));
}

static void check_call(CheckRun *run, OpId id)
{
    const Rule *keyed = check_role(run, check_site(run, id), PURPOSE_KEYED_INSERTION);
    const Rule *rule = keyed ? keyed : check_role(run, check_site(run, id), PURPOSE_INSERTION);
    if (rule) {
        PlaceId collection = call_operand(run->ir, check_op(run, id), 0);
        check_insertion(run,
                        (Growth){id, collection, check_operand(run, id, &rule->at), keyed != NULL});
    }
}

static bool is_sum(const CheckRun *run, OpId id)
{
    return check_op(run, id)->kind == OP_ARITH && op_is_named(run->ir, check_op(run, id), "+");
}

/* `text += a`, or `text = text + a + b`. */
static void check_sum(CheckRun *run, OpId first)
{
    PlaceId collection = ir_operand(run->ir, check_op(run, first), 0);
    PlaceId added = NONE;
    OpId last = first;
    OpId next = first;
    for (int i = 0; i < MAX_STEPS && next != NONE && is_sum(run, next); i++) {
        PlaceId part = ir_operand(run->ir, check_op(run, next), 1);
        added = added == NONE && check_input(run, part) ? part : added;
        last = next;
        next = op_reading(run->ir, run->function, last);
    }
    if (added != NONE && next == last + 1 && check_op(run, next)->result == collection &&
        !name_denotes(run->rules, check_name(run, collection), PURPOSE_LENGTH)) {
        check_insertion(run, (Growth){first, collection, added});
    }
}

static void run_check(CheckRun *run)
{
    if (run->function->flags & FUNCTION_CONSTRUCTOR || run->traits->has_raw_pointers) {
        return;
    }
    FOR_EACH_OP (id, run) {
        const Op *op = check_op(run, id);
        PlaceId first = ir_operand(run->ir, op, 0);
        if (op->kind == OP_CALL) {
            check_call(run, id);
        } else if (op->kind == OP_INDEX && op->flags & OP_WRITE && is_map(run, first)) {
            check_insertion(run, (Growth){id, first, ir_operand(run->ir, op, 1), .is_keyed = true});
        } else if (!run->traits->integer_bits && is_sum(run, id)) {
            check_sum(run, id);
        }
    }
}

const Check UNBOUNDED_GROWTH_CHECK = {"unbounded-growth", run_check, .has_distinct_sinks = true};
