/* From places and ops to terms. */
#include "analyzers/dataflow/values/terms.h"

#include <string.h>

/* Of definitions within definitions. A deeper one is an unknown value. */
#define MAX_TERM_DEPTH 48

const Rule *terms_rule(const TermGraph *terms, OpId op, RuleKind kind)
{
    return matches_rule(matches_in(terms->shared->matches, terms->id), op, kind);
}

const Call *terms_callee(const TermGraph *terms, OpId op)
{
    const Program *program = terms->shared->program;
    Calls calls = program_calls_at(program, terms->id, op);
    const Call *found = NULL;
    for (uint32_t i = 0; i < calls.count; i++) {
        const Function *callee = program_function(program, calls.at[i].callee);
        if (calls.at[i].kind > CALL_DISPATCH || callee->flags & FUNCTION_NO_BODY ||
            !callee->blocks.count) {
            continue;
        }
        if (found && calls.at[i].kind == CALL_DISPATCH) {
            return NULL;
        }
        found = found ? found : &calls.at[i];
    }
    return found;
}

const PlaceTaint *terms_input(const TermGraph *terms, PlaceId place)
{
    return solution_input(terms->shared->solution, terms->id, terms->function, place);
}

static FieldId field_of(const TermGraph *terms, PlaceId place)
{
    PlaceKind kind = terms->ir->places.at[place].kind;
    return kind == PLACE_FIELD || kind == PLACE_GLOBAL
               ? program_place_field(terms->shared->program, terms->file, place)
               : NONE;
}

const char *terms_type_text(const TermGraph *terms, PlaceId place)
{
    StringId declared = terms->ir->places.at[place].type;
    FieldId field = declared ? NONE : field_of(terms, place);
    return field == NONE ? ir_text(terms->ir, declared)
                         : program_field_type(terms->shared->program, field);
}

Number terms_type_of(const TermGraph *terms, PlaceId place)
{
    const Place *record = &terms->ir->places.at[place];
    if (record->bits && record->flags & (PLACE_SIGNED | PLACE_UNSIGNED)) {
        return (Number){record->bits,
                        record->flags & PLACE_SIGNED ? NUMBER_SIGNED : NUMBER_UNSIGNED};
    }
    return declared_number(terms->shared->declarations, terms->ir, terms_type_text(terms, place));
}

/* ---- Writes that the IR does not show ---- */

static void add_write(TermGraph *terms, OpId op, PlaceId place, bool through_address)
{
    const Place *record = &terms->ir->places.at[place];
    Number type = terms_type_of(terms, place);
    bool is_pointer = type.flags & NUMBER_POINTER || record->flags & PLACE_ARRAY;
    bool is_whole = number_is_integer(type) ||
                    (terms->traits->has_raw_pointers &&
                     (!is_pointer || (through_address && !(record->flags & PLACE_ARRAY))));
    ssa_add_write(terms->ssa, op, place, is_whole ? SSA_ITSELF : SSA_CONTENTS);
}

/* `x` for the operand `&x` or `(char *)&x` of a call, if the callee may write to it; else NONE. */
static PlaceId lent_place(const TermGraph *terms, const OpId *definitions, PlaceId operand)
{
    for (int i = 0; i < 2 && operand != NONE; i++) {
        OpId id = definitions[operand - terms->function->places.first];
        const Op *op = id ? terms_op(terms, id - 1) : NULL;
        if (!op || (op->kind != OP_ADDRESS && op->kind != OP_CAST)) {
            break;
        }
        operand = ir_operand(terms->ir, op, 0);
        if (op->kind == OP_ADDRESS) {
            return op->name || !terms->traits->marks_mutable_borrows ? operand : NONE;
        }
    }
    return NONE;
}

static void add_call_writes(TermGraph *terms, const OpId *definitions, OpId id)
{
    const Op *call = terms_op(terms, id);
    const Rule *rule = terms_rule(terms, id, RULE_VALUE);
    bool resizes = rule && (rule->meaning == MEANING_GROWTH || rule->meaning == MEANING_ELEMENTS);
    for (unsigned i = 0; i < call->operand_count; i++) {
        PlaceId operand = call_operand(terms->ir, call, i);
        PlaceId lent = lent_place(terms, definitions, operand);
        if (resizes && call_selects(terms->ir, call, &rule->to, i)) {
            ssa_add_write(terms->ssa, id, lent == NONE ? operand : lent, SSA_ITSELF);
        } else if (lent != NONE) {
            add_write(terms, id, lent, true);
        }
    }
}

static void add_hidden_writes(TermGraph *terms)
{
    Range ops = terms->function->ops;
    g_autofree OpId *definitions = g_new0(OpId, terms->function->places.count); /* plus one */
    for (OpId id = ops.first; id < ops.first + ops.count; id++) {
        const Op *op = terms_op(terms, id);
        if (op->kind == OP_CALL) {
            add_call_writes(terms, definitions, id);
        }
        if (op->result != NONE && terms->ir->places.at[op->result].kind == PLACE_TEMPORARY) {
            definitions[op->result - terms->function->places.first] = id + 1;
        }
    }
    const GArray *writes = terms->shared->solution->functions[terms->id].writes;
    for (unsigned i = 0; writes && i < writes->len; i++) {
        InputWrite write = g_array_index(writes, InputWrite, i);
        add_write(terms, write.op, write.place, false);
    }
}

/* g_direct_hash() takes only the low half. */
static guint hash_whole_pointer(const void *key)
{
    return identity_mix(0, (uintptr_t)key);
}

TermGraph *term_graph_new(const ValueProgram *shared, FunctionId id)
{
    TermGraph *terms = g_new0(TermGraph, 1);
    terms->shared = shared;
    terms->id = id;
    terms->file = program_function_file(shared->program, id);
    terms->ir = program_ir(shared->program, terms->file);
    terms->function = program_function(shared->program, id);
    terms->traits = language_traits(terms->ir->language);
    terms->ssa = ssa_new(terms->ir, terms->function);
    terms->cfg = ssa_cfg(terms->ssa);
    terms->terms = term_table_new();
    terms->by_value = g_hash_table_new(hash_whole_pointer, NULL);
    terms->names = g_string_chunk_new(128);
    add_hidden_writes(terms);
    return terms;
}

void term_graph_free(TermGraph *terms)
{
    for (size_t i = 0; i < G_N_ELEMENTS(terms->memos); i++) {
        g_clear_pointer(&terms->memos[i], g_hash_table_unref);
    }
    g_clear_pointer(&terms->mentions, g_array_unref);
    g_clear_pointer(&terms->facts, g_array_unref);
    g_free(terms->block_facts);
    g_free(terms->is_dead_end);
    g_string_chunk_free(terms->names);
    g_hash_table_unref(terms->by_value);
    g_hash_table_unref(terms->terms);
    ssa_free(terms->ssa);
    g_free(terms);
}

/* ---- Values that are not computed from others ---- */

static int64_t version_number(SsaValue value)
{
    return (int64_t)value.at << 3 | value.kind;
}

/* Completes a term that stands for what `place` holds. */
static const Term *held_in(TermGraph *terms, Term key, PlaceId place, OpId op)
{
    if (!key.type.width && !key.type.flags) {
        key.type = terms_type_of(terms, place);
    }
    Term *term = term_make(terms, key);
    if (term->place == NONE) {
        term->place = place;
        term->op = op;
        term->field = field_of(terms, place);
        term->length = term_declared_length(terms, place);
    }
    term->input = term->input ? term->input : terms_input(terms, place);
    return term;
}

static const Term *unknown_value(TermGraph *terms, PlaceId place, SsaValue value)
{
    Term key = {TERM_UNKNOWN, .a = term_constant(terms, place), .number = version_number(value)};
    return held_in(terms, key, place, value.kind == SSA_ASSIGNED ? value.at : NONE);
}

/* `'a'` and `'\n'`; -1 for any other literal. */
static int character_of(const char *text)
{
    static const char ESCAPES[] = "n\nr\rt\tf\fv\v\\\\''\"\"";
    text += *text == 'b' || *text == 'L';
    size_t length = *text == '\'' ? strlen(text) : 0;
    if (length == strlen("'a'") && g_ascii_isprint(text[1])) {
        return text[1];
    }
    if (length != strlen("'\\n'") || text[1] != '\\') {
        return -1;
    }
    const char *escape = strchr(ESCAPES, text[2]);
    if (escape) {
        return escape[1];
    }
    return text[2] == '0' ? 0 : -1;
}

static const Term *term_of_literal(TermGraph *terms, PlaceId place)
{
    const Place *literal = &terms->ir->places.at[place];
    const char *text = ir_text(terms->ir, literal->name);
    int64_t number = 0;
    if (place_to_integer(terms->ir, place, &number)) {
        return term_constant(terms, number);
    }
    if (literal->kind == PLACE_NUMBER && character_of(text) >= 0) {
        return term_constant(terms, character_of(text));
    }
    if (literal->kind == PLACE_CONSTANT) {
        return term_size_of(terms, text + strlen("sizeof"));
    }
    return unknown_value(terms, place, (SsaValue){SSA_ENTRY, 0});
}

const Term *term_constructed(TermGraph *terms, const Term *record, const char *member)
{
    const Op *op = record->kind == TERM_RECORD ? terms_op(terms, record->op) : NULL;
    for (unsigned i = 0; op && i < op->operand_count; i++) {
        const Operand *operand = &terms->ir->operands.at[op->first_operand + i];
        if (g_str_equal(ir_text(terms->ir, operand->label), member)) {
            return term_read_by(terms, operand->place, record->op);
        }
    }
    return NULL;
}

/* `LIMIT`, `limits::SIZE`, `u16::MAX` and `Limits.SIZE`. NULL for a variable. */
static const Term *term_of_constant(TermGraph *terms, PlaceId place)
{
    const Place *record = &terms->ir->places.at[place];
    const Place *root = &terms->ir->places.at[ir_place_root(terms->ir, place)];
    const char *name = ir_text(terms->ir, record->name);
    if (root->kind != PLACE_GLOBAL || terms_input(terms, place) ||
        (record != root && field_of(terms, record->parent) != NONE) ||
        (field_of(terms, place) != NONE &&
         !declared_constant(terms->shared->declarations, terms->ir, name))) {
        return NULL;
    }
    if (record != root && number_of_type(ir_text(terms->ir, root->name)).width) {
        g_autofree char *joined = g_strconcat(ir_text(terms->ir, root->name), "_", name, NULL);
        return term_named(terms, joined);
    }
    return term_named(terms, name);
}

static const Term *term_of_member(TermGraph *terms, PlaceId place, SsaValue value, CodePoint point)
{
    const Place *record = &terms->ir->places.at[place];
    const Term *known = term_of_constant(terms, place);
    if (known) {
        return known;
    }
    Term key = {TERM_MEMBER, .name = ir_text(terms->ir, record->name)};
    if (record->kind == PLACE_FIELD) {
        key.a = term_stripped(term_at(terms, record->parent, point));
        known = value.kind == SSA_CHANGED ? NULL : term_constructed(terms, key.a, key.name);
    }
    if (known && known->kind != TERM_CONSTANT) {
        return known;
    }
    key.number = value.kind == SSA_CHANGED ? version_number(value) : 0;
    return held_in(terms, key, place, value.kind == SSA_CHANGED ? value.at : NONE);
}

/* ---- Ops ---- */

static const Term *term_of_element(TermGraph *terms, OpId id, const Term *index)
{
    const Op *op = terms_op(terms, id);
    PlaceId base = ir_operand(terms->ir, op, 0);
    const Term *buffer = term_read_by(terms, base, id);
    if (base == NONE || (!index && buffer->kind == TERM_ADDRESS)) {
        return term_read_by(terms, base == NONE ? NONE : buffer->place, id);
    }
    SsaValue contents = ssa_value(terms->ssa, base, SSA_CONTENTS, ssa_point(terms->ssa, id));
    if (!index && contents.kind == SSA_CHANGED && terms_op(terms, contents.at)->kind == OP_STORE) {
        return term_operand(terms, contents.at, 1);
    }
    if (!index && !terms->traits->has_raw_pointers && !(buffer->type.flags & NUMBER_POINTER)) {
        return buffer;
    }
    Term key = {TERM_ELEMENT, .a = buffer, .b = index};
    key.number = contents.kind >= SSA_CHANGED ? version_number(contents) : 0;
    if (buffer->type.width) {
        key.type = (Number){buffer->type.width, buffer->type.flags & ~NUMBER_POINTER};
    }
    return held_in(terms, key, op->result, id);
}

static const Term *upper_end(TermGraph *terms, OpId id, unsigned position)
{
    return term_exact(terms, '+', term_operand(terms, id, position),
                      term_constant(terms, terms_op(terms, id)->flags & OP_INCLUSIVE ? 1 : 0));
}

static const Term *term_of_slice(TermGraph *terms, OpId id)
{
    const Op *op = terms_op(terms, id);
    const Term *whole = term_operand(terms, id, 0);
    const Term *from =
        ir_operand(terms->ir, op, 1) == NONE ? term_constant(terms, 0) : term_operand(terms, id, 1);
    const Term *to =
        ir_operand(terms->ir, op, 2) == NONE ? term_length(terms, whole) : upper_end(terms, id, 2);
    Term *slice = term_make(terms, (Term){TERM_SLICE, 0, whole->type, whole, from, id});
    slice->length = term_exact(terms, '-', to, from);
    slice->input = terms_input(terms, op->result);
    return slice;
}

static const Term *term_of_address(TermGraph *terms, OpId id)
{
    PlaceId place = ir_operand(terms->ir, terms_op(terms, id), 0);
    const Term *target = term_read_by(terms, place, id);
    if (!terms->traits->has_raw_pointers || target->length || place == NONE) {
        return target;
    }
    if (target->kind == TERM_ELEMENT && target->b &&
        terms->ir->places.at[place].kind == PLACE_TEMPORARY) {
        return term_operation(terms, "+", target->a, target->b);
    }
    Term *address = term_make(terms, (Term){TERM_ADDRESS, .a = target, .number = place});
    address->place = place;
    return address;
}

static const Term *term_of_arithmetic(TermGraph *terms, OpId id)
{
    const Op *op = terms_op(terms, id);
    const char *symbol = ir_text(terms->ir, op->name);
    if (op->operand_count > 2 || !*symbol) {
        return NULL;
    }
    const Term *a = term_operand(terms, id, 0);
    if (g_str_equal(symbol, "..") && op->operand_count == 2) {
        return term_make(terms, (Term){TERM_RANGE, .a = a, .b = upper_end(terms, id, 1)});
    }
    if (op->operand_count == 2) {
        return term_operation(terms, symbol, a, term_operand(terms, id, 1));
    }
    bool is_mask = a->kind == TERM_CONSTANT || a->kind == TERM_ARITHMETIC;
    if (*symbol == '~' || (*symbol == '!' && is_mask && !terms->traits->promotes_integers)) {
        return term_exact(terms, '-', term_constant(terms, -1), a);
    }
    if (*symbol == '!') {
        return term_comparison(terms, a, RELATION_EQUAL, term_constant(terms, 0));
    }
    return *symbol == '-' ? term_operation(terms, "-", term_constant(terms, 0), a) : NULL;
}

static const Term *term_of_construction(TermGraph *terms, OpId id)
{
    const Op *op = terms_op(terms, id);
    Term *term = term_make(terms, (Term){TERM_RECORD, .number = id});
    term->op = id;
    term->input = terms_input(terms, op->result);
    if (op->flags & OP_REPEAT) {
        term->length = term_operand(terms, id, 1);
    }
    return term;
}

static const Term *term_of_call(TermGraph *terms, OpId id)
{
    const Op *op = terms_op(terms, id);
    const Term *known = term_of_known_call(terms, id);
    if (known) {
        return known;
    }
    const Rule *rule = terms_rule(terms, id, RULE_VALUE);
    Term key = {TERM_CALL, rule && rule->meaning == MEANING_PIECES ? SYMBOL_NONEMPTY : 0,
                terms_result_type(terms, id), .number = id};
    if (op->operand_count <= 2 && terms_call_repeats(terms, id)) {
        key.a = call_operand(terms->ir, op, 0) == NONE ? NULL : term_operand(terms, id, 0);
        key.b = op->operand_count == 2 ? term_operand(terms, id, 1) : NULL;
        key.name = ir_text(terms->ir, op->name);
        key.number = key.a || key.b ? -1 : (int64_t)id;
    }
    return held_in(terms, key, op->result, id);
}

static const Term *term_of_copy(TermGraph *terms, OpId id)
{
    const Op *op = terms_op(terms, id);
    const Term *value = term_operand(terms, id, 0);
    if (!(op->flags & OP_ELEMENT)) {
        /* Any callee may change a field, so its first value says little. */
        bool is_shared = terms->ir->places.at[op->result].kind == PLACE_FIELD ||
                         terms->ir->places.at[op->result].kind == PLACE_GLOBAL;
        return is_shared && value->kind == TERM_CONSTANT
                   ? term_make(terms, (Term){TERM_UNKNOWN, .number = -2 - (int64_t)id})
                   : value;
    }
    if (value->kind != TERM_RANGE) {
        return NULL;
    }
    Term *counter = term_make(terms, (Term){TERM_COUNTER, .a = value, .number = id});
    counter->op = id;
    return counter;
}

/* NULL if the op gives nothing that we can follow. */
static const Term *term_of_op(TermGraph *terms, OpId id)
{
    const Op *op = terms_op(terms, id);
    switch (op->kind) {
    case OP_COPY:
        return term_of_copy(terms, id);
    case OP_ADDRESS:
        return term_of_address(terms, id);
    case OP_LOAD:
        return term_of_element(terms, id, NULL);
    case OP_INDEX:
        return op->flags & OP_RANGE ? term_of_slice(terms, id)
                                    : term_of_element(terms, id, term_operand(terms, id, 1));
    case OP_ARITH:
        return term_of_arithmetic(terms, id);
    case OP_COMPARE:
        return term_comparison(terms, term_operand(terms, id, 0),
                               relation_of_symbol(ir_text(terms->ir, op->name)),
                               term_operand(terms, id, 1));
    case OP_CAST:
        return term_converted(
            terms, term_operand(terms, id, 0),
            declared_number(terms->shared->declarations, terms->ir, ir_text(terms->ir, op->name)));
    case OP_CONSTRUCT:
        return term_of_construction(terms, id);
    case OP_CALL:
        return term_of_call(terms, id);
    default:
        return NULL;
    }
}

static const Term *term_of_assignment(TermGraph *terms, PlaceId place, SsaValue value)
{
    bool is_array = term_declared_length(terms, place) != NULL;
    const Term *term = is_array ? NULL : term_of_op(terms, value.at);
    if (!term) {
        return unknown_value(terms, place, value);
    }
    term = term_converted(terms, term, terms_type_of(terms, place));
    /* Reports call it by the first variable that holds it. */
    const Place *first =
        term->place == NONE ? NULL : &terms->ir->places.at[ir_place_root(terms->ir, term->place)];
    if ((!first || first->kind == PLACE_TEMPORARY) && term->kind != TERM_PHI &&
        term->kind != TERM_ADDRESS && term->kind != TERM_CONSTANT) {
        ((Term *)term)->place = place;
    }
    return term;
}

static const Term *term_of_change(TermGraph *terms, PlaceId place, SsaValue value, CodePoint point)
{
    const Op *op = terms_op(terms, value.at);
    const Rule *rule = terms_rule(terms, value.at, RULE_VALUE);
    if (rule && rule->meaning == MEANING_ELEMENTS && call_operand(terms->ir, op, 0) == place) {
        return term_of_allocation(terms, value.at, rule);
    }
    if (terms->ir->places.at[place].kind == PLACE_FIELD) {
        return term_of_member(terms, place, value, point);
    }
    Term key = {TERM_WRITTEN, .a = term_constant(terms, place), .number = value.at};
    return held_in(terms, key, place, value.at);
}

static const Term *term_of_value(TermGraph *terms, PlaceId place, SsaValue value, CodePoint point)
{
    PlaceKind kind = terms->ir->places.at[place].kind;
    switch (value.kind) {
    case SSA_ASSIGNED:
        return term_of_assignment(terms, place, value);
    case SSA_CHANGED:
        return term_of_change(terms, place, value, point);
    case SSA_PHI:
        return held_in(terms,
                       (Term){TERM_PHI, .a = term_constant(terms, place), .number = value.at},
                       place, NONE);
    default:
        break;
    }
    if (kind == PLACE_FIELD || kind == PLACE_GLOBAL) {
        return term_of_member(terms, place, value, point);
    }
    if (kind == PLACE_PARAMETER || kind == PLACE_SELF) {
        Term key = {TERM_PARAMETER, .number = place - terms->function->places.first};
        return held_in(terms, key, place, NONE);
    }
    return unknown_value(terms, place, value);
}

static const Term *term_of_version(TermGraph *terms, PlaceId place, SsaValue value, CodePoint point)
{
    uint64_t position = place - terms->function->places.first;
    void *key = GSIZE_TO_POINTER(position << 35 | version_number(value));
    const Term *term = g_hash_table_lookup(terms->by_value, key);
    if (term) {
        return term;
    }
    terms->depth++;
    term = terms->depth > MAX_TERM_DEPTH ? unknown_value(terms, place, value)
                                         : term_of_value(terms, place, value, point);
    terms->depth--;
    g_hash_table_insert(terms->by_value, key, (Term *)term);
    return term;
}

const Term *term_at(TermGraph *terms, PlaceId place, CodePoint point)
{
    if (place == NONE) {
        return term_make(terms, (Term){TERM_UNKNOWN, .number = -1});
    }
    if (place_is_literal(terms->ir, place)) {
        return term_of_literal(terms, place);
    }
    SsaValue value = ssa_value(terms->ssa, place, SSA_ITSELF, point);
    return term_of_version(terms, place, value, point);
}

const Term *term_read_by(TermGraph *terms, PlaceId place, OpId user)
{
    return term_at(terms, place, ssa_point(terms->ssa, user));
}

const Term *term_operand(TermGraph *terms, OpId op, unsigned position)
{
    const Op *record = terms_op(terms, op);
    PlaceId place = record->kind == OP_CALL ? call_operand(terms->ir, record, position)
                                            : ir_operand(terms->ir, record, position);
    return term_read_by(terms, place, op);
}

const Term *term_result(TermGraph *terms, OpId op)
{
    return term_of_version(terms, terms_op(terms, op)->result, (SsaValue){SSA_ASSIGNED, op},
                           ssa_point(terms->ssa, op));
}

const Term *term_phi_arm(TermGraph *terms, const Term *phi, const Predecessor *way)
{
    return term_at(terms, phi->place, (CodePoint){way->from, NONE});
}
