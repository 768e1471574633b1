/* Where input is written to each field. A field can have thousands of uses, and is asked about by
 * many sinks. */
#include "analyzers/dataflow/values/evaluate.h"

/* The operand that a use of a field writes to it, or NONE. */
static PlaceId written_operand(const Program *program, FieldId field, FieldUse use)
{
    FileId file = program_function_file(program, use.function);
    const IrFile *ir = program_ir(program, file);
    const Op *op = &ir->ops.at[use.op];
    if (op->kind == OP_COPY && program_place_field(program, file, op->result) == field) {
        return ir_operand(ir, op, 0);
    }
    for (unsigned i = 0; op->kind == OP_CONSTRUCT && i < op->operand_count; i++) {
        if (program_constructed_field(program, file, use.op, i) == field) {
            return ir_operand(ir, op, i);
        }
    }
    return op->kind == OP_STORE ? ir_operand(ir, op, 1) : NONE;
}

static FieldWrites *find_writes(const ValueProgram *shared, FieldId field)
{
    FieldUses uses = program_field_uses(shared->program, field);
    FieldWrites *writes = g_malloc0(sizeof *writes + uses.count * sizeof(FieldWrite));
    for (uint32_t i = 0; i < uses.count; i++) {
        FieldUse use = uses.at[i];
        writes->has_any |= use.write;
        if (!use.write || !shared->solution->functions[use.function].places) {
            continue;
        }
        PlaceId value = written_operand(shared->program, field, use);
        /* Doubted input counts: the doubt may come from the store, as into a local object. */
        if (solution_input(shared->solution, use.function,
                           program_function(shared->program, use.function), value)) {
            writes->of_input[writes->count++] = (FieldWrite){use.function, use.op, value};
        }
    }
    return g_realloc(writes, sizeof *writes + writes->count * sizeof(FieldWrite));
}

const FieldWrites *field_writes_of(const ValueProgram *shared, FieldId field)
{
    FieldWrites **writes = &shared->field_writes[field];
    if (g_once_init_enter(writes)) {
        g_once_init_leave(writes, find_writes(shared, field));
    }
    return *writes;
}
