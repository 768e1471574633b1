/* Follows each function's ops in order: carries types from operands to results, resolves the
 * calls on the way, and notes which fields are read and written. */
#include "analyzers/resolve/walk.h"

#include <string.h>

/* How far past a closure the call that takes it is looked for. */
#define MAX_CLOSURE_OPS 512

static const Op *op_at(const Walk *walk, OpId op)
{
    return &walk->unit->facts->ops.at[op];
}

static PlaceId operand(const Walk *walk, const Op *op, uint32_t position)
{
    return facts_operand(walk->unit->facts, op, position);
}

static const char *op_name(const Walk *walk, const Op *op)
{
    return facts_text(walk->unit->facts, op->name);
}

static bool is_variable(const Walk *walk, PlaceId place)
{
    return place != NONE && (place_at(walk, place)->kind == PLACE_LOCAL ||
                             place_at(walk, place)->kind == PLACE_TEMPORARY);
}

static const Shape *element_or_self(const Shape *shape)
{
    return shape && shape->element ? shape->element : shape;
}

/* `result` is another way to reach `source`, or a part of it. */
static void carry(Walk *walk, PlaceId result, PlaceId source, const Shape *shape)
{
    place_learn(walk, result, shape);
    if (is_variable(walk, result) && walk->unit->place_fields[result] == NONE) {
        walk->unit->place_fields[result] = field_behind(walk, source);
    }
}

static void follow_copy(Walk *walk, const Op *op)
{
    PlaceId from = operand(walk, op, 0);
    const Meaning *source = place_meaning(walk, from);
    const Shape *shape = source->shape;
    if (op->flags & OP_ELEMENT) {
        shape = shape ? shape->element : NULL;
    }
    carry(walk, op->result, from, shape);
    if (!is_variable(walk, op->result) || meaning_at(walk, op->result)->assignments > 1) {
        return;
    }
    place_meaning(walk, op->result);
    Meaning *result = meaning_at(walk, op->result);
    if (source->exact && shape && !(op->flags & OP_ELEMENT)) {
        /* `Base *b = new Impl` calls Impl's methods and no sibling's. */
        result->shape = shape;
        result->exact = true;
    } else if (source->named && !shape && (source->named->flags & (SYMBOL_MODULE | SYMBOL_TYPE))) {
        result->named = source->named;
    }
}

static void follow_cast(Walk *walk, const Op *op)
{
    PlaceId from = operand(walk, op, 0);
    carry(walk, op->result, from, shape_read(walk->program, walk->file, op->name, walk->owner));
    /* `super` is lowered as self, cast to its base. No override answers a call on that. */
    if (from != NONE && op->result != NONE && place_at(walk, from)->kind == PLACE_SELF &&
        (is_dynamic(walk->unit->family) || walk->unit->family == LANGUAGE_JAVA)) {
        meaning_at(walk, op->result)->exact = true;
    }
}

static void follow_index(Walk *walk, const Op *op)
{
    PlaceId from = operand(walk, op, 0);
    const Shape *shape = place_meaning(walk, from)->shape;
    if (shape && !(op->flags & OP_RANGE)) {
        /* A C pointer has lost its star, so its elements are of its own type. */
        shape = walk->unit->family == LANGUAGE_CPP ? element_or_self(shape) : shape->element;
    }
    carry(walk, op->result, from, shape);
}

static void follow_construct(Walk *walk, const Op *op)
{
    const Shape *first = place_meaning(walk, operand(walk, op, 0))->shape;
    if (op->name) {
        place_learn(walk, op->result, shape_read(walk->program, walk->file, op->name, walk->owner));
    } else if (first && is_dynamic(walk->unit->family)) {
        place_learn(walk, op->result, shape_of_array(walk->program, walk->file, first));
    }
}

/* In `rings.iter().any(|ring| ring.full())` the call that tells what `ring` is comes last. */
static void follow_closure(Walk *walk, OpId id)
{
    const Op *closure = op_at(walk, id);
    OpId end = MIN(walk->function->ops.first + walk->function->ops.count, id + MAX_CLOSURE_OPS);
    for (OpId later = id + 1; closure->operand_count > 1 && later < end; later++) {
        const Op *call = op_at(walk, later);
        if (call->kind != OP_CALL || call->operand_count < 2 ||
            operand(walk, call, call->operand_count - 1) != closure->result) {
            continue;
        }
        PlaceId callee = operand(walk, call, 0);
        if (callee != NONE && place_at(walk, callee)->kind == PLACE_FIELD &&
            (idioms_of(walk->program, walk->file, op_name(walk, call)) & IDIOM_VISITOR)) {
            const Shape *visited = place_meaning(walk, place_at(walk, callee)->parent)->shape;
            place_learn(walk, operand(walk, closure, 1), element_or_self(visited));
        }
        return;
    }
}

static void follow_return(Walk *walk, const Op *op)
{
    Routine *routine = &walk->program->routines[walk->id];
    if (!walk->function->returns && !routine->returns) {
        routine->returns = place_meaning(walk, operand(walk, op, 0))->shape;
        routine->returns_known = true;
    }
}

static void learn_result(Walk *walk, const Op *op, FunctionId callee)
{
    if (callee != NONE) {
        place_learn(walk, op->result, shape_of_result(walk->program, callee));
    }
}

static void call_constructor(Walk *walk, const CallSite *site, Symbol *type)
{
    const Op *op = op_at(walk, site->op);
    const Shape *shape = shape_of_instance(walk->program, type);
    if (!shape) {
        return;
    }
    Symbol *constructor = symbol_member(shape->type, CONSTRUCTOR_NAME, SYMBOL_FUNCTION);
    if (!constructor && (type->flags & SYMBOL_FUNCTION)) {
        constructor = type;
    }
    if (constructor) {
        calls_add_named(site, constructor, CALL_EXACT);
    }
    place_learn(walk, op->result, shape);
    if (op->result != NONE) {
        meaning_at(walk, op->result)->exact = !(shape->type->flags & SYMBOL_INTERFACE);
    }
}

/* Names say much of what other people's functions return: `Arc::new(x)`, `File::open(path)`,
 * `pathlib.Path(name)`, `http.NewRequest(...)`. */
static const Shape *result_from_outside(Walk *walk, const Op *op, const Place *callee)
{
    Program *program = walk->program;
    LanguageId family = walk->unit->family;
    const char *name = op_name(walk, op);
    const Meaning *argument = place_meaning(walk, operand(walk, op, 1));
    Symbol *scope = callee->kind == PLACE_FIELD ? place_meaning(walk, callee->parent)->named : NULL;
    uint32_t idioms = idioms_of(program, walk->file, name);

    if ((idioms & IDIOM_WRAPPING) ||
        (scope && (idioms_of(program, walk->file, scope->name) & IDIOM_WRAPPER))) {
        bool of_type = family == LANGUAGE_GO && !argument->shape && argument->named;
        return of_type ? shape_of_instance(program, argument->named) : argument->shape;
    }
    if (family == LANGUAGE_RUST) {
        return scope && g_ascii_isupper(scope->name[0]) && !g_str_equal(scope->name, "Default")
                   ? shape_of_instance(program, scope)
                   : NULL;
    }
    if (family == LANGUAGE_GO && g_str_has_prefix(name, "New") && g_ascii_isupper(name[3])) {
        return &symbol_outside(program, walk->file, name + strlen("New"))->instance;
    }
    bool constructs = (op->flags & OP_NEW) || (idioms & IDIOM_LIBRARY) ||
                      (family == LANGUAGE_PYTHON && g_ascii_isupper(name[0]));
    return constructs ? &symbol_outside(program, walk->file, name)->instance : NULL;
}

static bool is_c_library(Walk *walk, const Place *callee)
{
    if (callee->kind != PLACE_FIELD) {
        return false;
    }
    const Meaning *parent = place_meaning(walk, callee->parent);
    if (walk->unit->family == LANGUAGE_GO) {
        return parent->named && g_str_equal(parent->named->name, "C");
    }
    return walk->unit->family == LANGUAGE_PYTHON && parent->shape &&
           (idioms_of(walk->program, walk->file, parent->shape->type->name) & IDIOM_LIBRARY);
}

/* A method that no type of the program is known to have. */
static void call_unknown_method(Walk *walk, const CallSite *site, PlaceId receiver)
{
    const Op *op = op_at(walk, site->op);
    const Shape *shape = place_meaning(walk, receiver)->shape;
    uint32_t idioms = idioms_of(walk->program, walk->file, op_name(walk, op));
    if ((idioms & IDIOM_ELEMENT) && shape && shape->element) {
        carry(walk, op->result, receiver, shape->element);
    } else if (idioms & IDIOM_SAME) {
        /* `file.read(buffer)` is not the `read()` of a lock. */
        bool locks =
            g_str_equal(op_name(walk, op), "read") || g_str_equal(op_name(walk, op), "write");
        if (!locks || op->operand_count == 1) {
            carry(walk, op->result, receiver, shape);
        }
    } else if (!idioms && !(shape && (shape->type->flags & SYMBOL_OUTSIDE))) {
        learn_result(walk, op, calls_add_guess(site, op_name(walk, op)));
    }
}

/* With the wrappers gone, the `write()` of an RwLock<Device> looks like Device's own. */
static bool is_wrapper_method(Walk *walk, const CallSite *site, const Symbol *method)
{
    return walk->unit->family == LANGUAGE_RUST &&
           (idioms_of(walk->program, walk->file, method->name) & IDIOM_SAME) &&
           !calls_can_take(site, method);
}

static void call_function(Walk *walk, const CallSite *site, Symbol *function,
                          const Symbol *receiver)
{
    FunctionId called = receiver ? calls_add_virtual(site, receiver, function)
                                 : calls_add_named(site, function, CALL_EXACT);
    learn_result(walk, op_at(walk, site->op), called);
}

static void follow_call(Walk *walk, OpId id)
{
    const Op *op = op_at(walk, id);
    PlaceId target = operand(walk, op, 0);
    if (target == NONE) {
        return;
    }
    const CallSite site = {walk->program, walk->id, id};
    const Place *place = place_at(walk, target);
    const Meaning *callee = place_meaning(walk, target);
    Symbol *named = callee->named;
    if (named && (named->flags & SYMBOL_MODULE) && walk->unit->family == LANGUAGE_JAVASCRIPT) {
        named = names_default_export(walk->program, named);
    }
    uint32_t flags = named ? named->flags : 0;

    if (is_c_library(walk, place)) {
        learn_result(walk, op, calls_add_foreign(&site, op_name(walk, op)));
    } else if ((flags & ANY_TYPE) && ((op->flags & OP_NEW) || !(flags & SYMBOL_FUNCTION))) {
        call_constructor(walk, &site, named);
    } else if ((flags & SYMBOL_FUNCTION) && !is_wrapper_method(walk, &site, named)) {
        call_function(walk, &site, named, callee->receiver);
    } else if (flags & SYMBOL_OUTSIDE) {
        place_learn(walk, op->result, result_from_outside(walk, op, place));
    } else if (place->kind == PLACE_FIELD && field_behind(walk, target) == NONE) {
        call_unknown_method(walk, &site, place->parent);
    } else {
        IndirectCall call = {walk->id, id};
        g_array_append_val(walk->program->indirect_calls, call);
    }
}

/* In these languages `x.len` without a call is never the method. */
static bool can_name_function(const Walk *walk, const Place *place)
{
    LanguageId family = walk->unit->family;
    if (family == LANGUAGE_JAVA) {
        return place->flags & PLACE_PATH;
    }
    return place->kind == PLACE_GLOBAL || (place->flags & PLACE_PATH) ||
           (family != LANGUAGE_RUST && family != LANGUAGE_CPP);
}

static void note_function_values(Walk *walk, OpId id)
{
    const Op *op = op_at(walk, id);
    for (uint32_t i = op->kind == OP_CALL; i < op->operand_count; i++) {
        PlaceId place = operand(walk, op, i);
        const Meaning *meaning = place_meaning(walk, place);
        Symbol *named = meaning->named;
        if (!named || !(named->flags & SYMBOL_FUNCTION) || field_behind(walk, place) != NONE ||
            !can_name_function(walk, place_at(walk, place))) {
            continue;
        }
        calls_add_named(&(CallSite){walk->program, walk->id, id}, named, CALL_VALUE);
        walk->unit->place_types[place] = named;
        walk->unit->place_fields[place] = NAMES_FUNCTION;
    }
}

static void follow_op(Walk *walk, OpId id)
{
    const Op *op = op_at(walk, id);
    PlaceId first = operand(walk, op, 0);
    note_function_values(walk, id);
    place_meaning(walk, op->result);
    switch (op->kind) {
    case OP_COPY:
    case OP_ADDRESS:
    case OP_LOAD:
        follow_copy(walk, op);
        break;
    case OP_INDEX:
        follow_index(walk, op);
        break;
    case OP_CAST:
        follow_cast(walk, op);
        break;
    case OP_ARITH:
        /* `ring + 1` in C, `given or Default()`, `folder / name`. */
        if (walk->unit->family == LANGUAGE_CPP || strchr("|?/o", *op_name(walk, op))) {
            place_learn(walk, op->result, place_meaning(walk, first)->shape);
        }
        break;
    case OP_CONSTRUCT:
        follow_construct(walk, op);
        break;
    case OP_CALL:
        follow_call(walk, id);
        break;
    case OP_CLOSURE:
        follow_closure(walk, id);
        break;
    case OP_RETURN:
        follow_return(walk, op);
        break;
    default:
        break;
    }
}

Symbol *constructed_field(const Unit *unit, const Op *op, uint32_t position)
{
    const Symbol *type = op->result == NONE ? NULL : unit->place_types[op->result];
    if (!type || position >= op->operand_count) {
        return NULL;
    }
    Name label = unit->facts->operands.at[op->first_operand + position].label;
    if (label) {
        return symbol_field(type, facts_text(unit->facts, label));
    }
    return position < list_length(type->fields) ? type->fields->pdata[position] : NULL;
}

/* Braces do not name their type in `struct ops table[] = {{open, close}}`: it comes from where
 * they are put, which is later in the order of evaluation. */
static void type_initialisers(Walk *walk)
{
    for (uint32_t i = walk->function->ops.count; i-- > 0;) {
        const Op *op = op_at(walk, walk->function->ops.first + i);
        bool constructs = op->kind == OP_CONSTRUCT;
        const Shape *whole = constructs || op->kind == OP_COPY || op->kind == OP_CAST
                                 ? place_meaning(walk, op->result)->shape
                                 : NULL;
        for (uint32_t position = 0; whole && position < op->operand_count; position++) {
            PlaceId part = operand(walk, op, position);
            if (part == NONE || place_at(walk, part)->kind != PLACE_TEMPORARY) {
                continue;
            }
            Symbol *field = constructs ? constructed_field(walk->unit, op, position) : NULL;
            const Shape *shape = constructs ? whole->element : whole;
            place_learn(walk, part, field ? shape_of_value(walk->program, field) : shape);
        }
    }
}

static void add_use(Walk *walk, OpId op, FieldId field, bool write)
{
    if (field != NONE) {
        PendingUse pending = {field, {walk->id, op, write}};
        g_array_append_val(walk->program->pending_uses, pending);
    }
}

/* Using `a.b.c` reads `a.b` too. A write goes to the innermost field that is known. */
static void note_chain(Walk *walk, OpId op, PlaceId place, bool write)
{
    for (int depth = 0; place != NONE && depth < 8; depth++) {
        FieldId field = field_behind(walk, place);
        if (write || !is_variable(walk, place)) {
            add_use(walk, op, field, write);
        }
        write = write && field == NONE;
        place = place_at(walk, place)->kind == PLACE_FIELD ? place_at(walk, place)->parent : NONE;
    }
}

/* Whoever takes the address of a whole struct writes its fields, and is listed with those. */
static bool may_be_out_parameter(const Walk *walk, PlaceId place)
{
    FieldId field = is_variable(walk, place) ? NONE : field_behind(walk, place);
    const Symbol *value = field == NONE ? NULL : field_at(walk->program, field)->symbol;
    return value &&
           (!value->shape || !value->shape->type->fields ||
            strchr(facts_text(walk->program->units[value->site.file].facts, value->declared), '*'));
}

static bool changes_first_operand(const Walk *walk, const Op *op)
{
    switch (op->kind) {
    case OP_STORE:
        return true;
    case OP_ADDRESS:
        return may_be_out_parameter(walk, operand(walk, op, 0)) &&
               (walk->unit->family != LANGUAGE_RUST || g_str_equal(op_name(walk, op), "mut"));
    case OP_CALL:
        return idioms_of(walk->program, walk->file, op_name(walk, op)) & IDIOM_MUTATOR;
    default:
        return false;
    }
}

static void note_field_uses(Walk *walk, OpId id)
{
    const Op *op = op_at(walk, id);
    for (uint32_t i = 0; i < op->operand_count; i++) {
        PlaceId place = operand(walk, op, i);
        const Symbol *named = place_meaning(walk, place)->named;
        bool method = i == 0 && op->kind == OP_CALL && named && (named->flags & SYMBOL_FUNCTION);
        if (method && place_at(walk, place)->kind == PLACE_FIELD) {
            note_chain(walk, id, place_at(walk, place)->parent, false);
        } else if (!method) {
            note_chain(walk, id, place, i == 0 && changes_first_operand(walk, op));
        }
        const Symbol *field =
            op->kind == OP_CONSTRUCT ? constructed_field(walk->unit, op, i) : NULL;
        add_use(walk, id, field ? field->field : NONE, true);
    }
    if (!is_variable(walk, op->result)) {
        note_chain(walk, id, op->result, true);
    }
}

static Walk walk_function(Program *program, FunctionId id, GArray *scratch)
{
    const Routine *routine = &program->routines[id];
    const Function *function = program_function(program, id);
    g_array_set_size(scratch, 0);
    g_array_set_size(scratch, function->places.count);
    Walk walk = {program,  routine->file,  &program->units[routine->file], id,
                 function, routine->owner, (Meaning *)scratch->data};

    Range ops = function->ops;
    for (OpId op = ops.first; op < ops.first + ops.count; op++) {
        PlaceId result = op_at(&walk, op)->result;
        if (result != NONE && meaning_at(&walk, result)->assignments < UINT8_MAX) {
            meaning_at(&walk, result)->assignments++;
        }
        PlaceId first = operand(&walk, op_at(&walk, op), 0);
        if (op_at(&walk, op)->kind == OP_CALL && first != NONE) {
            meaning_at(&walk, first)->called = true;
        }
    }
    for (OpId op = ops.first; op < ops.first + ops.count; op++) {
        follow_op(&walk, op);
    }
    return walk;
}

static void finish_function(Walk *walk)
{
    const Function *function = walk->function;
    if (walk->unit->family == LANGUAGE_CPP || walk->unit->family == LANGUAGE_GO) {
        type_initialisers(walk);
    }
    for (uint32_t i = 0; i < function->ops.count; i++) {
        note_field_uses(walk, function->ops.first + i);
    }
    for (uint32_t i = 0; i < function->places.count; i++) {
        place_meaning(walk, function->places.first + i);
    }
}

/* Whether walking a function can tell others a type that is not declared. */
static bool teaches(const Program *program, FunctionId id)
{
    LanguageId family = program->units[program->routines[id].file].family;
    return is_dynamic(family) ||
           (family == LANGUAGE_GO && (program_function(program, id)->flags & FUNCTION_TOP_LEVEL));
}

/* An untyped parameter has the type that the program passes for it, if it passes only one. */
static void learn_parameters(Program *program, const Call *call)
{
    const Unit *from = &program->units[program->routines[call->caller].file];
    const Facts *facts = program->units[program->routines[call->callee].file].facts;
    const Function *callee = program_function(program, call->callee);
    for (uint32_t i = 0; call->kind != CALL_GUESS && i < callee->parameter_count; i++) {
        const Place *parameter = &facts->places.at[callee->places.first + i];
        PlaceId argument = parameter->type ? NONE : program_call_argument(program, call, i);
        Symbol *type = argument == NONE || from->place_fields[argument] == NAMES_FUNCTION
                           ? NULL
                           : from->place_types[argument];
        if (!type || !(type->flags & SYMBOL_TYPE)) {
            continue;
        }
        void *known = NULL;
        bool differs = g_hash_table_lookup_extended(program->passed, parameter, NULL, &known) &&
                       known != &type->instance;
        g_hash_table_insert(program->passed, (void *)parameter, differs ? NULL : &type->instance);
    }
}

void walk_all(Program *program)
{
    g_autoptr(GArray) scratch = g_array_new(false, true, sizeof(Meaning));
    for (FunctionId id = 0; id < program->routine_count; id++) {
        if (teaches(program, id) && !(program_function(program, id)->flags & FUNCTION_TEST)) {
            walk_function(program, id, scratch);
        }
    }
    for (uint32_t i = 0; i < program->calls->len; i++) {
        learn_parameters(program, &g_array_index(program->calls, Call, i));
    }
    g_array_set_size(program->calls, 0);
    g_array_set_size(program->indirect_calls, 0);

    for (FunctionId id = 0; id < program->routine_count; id++) {
        if (!(program_function(program, id)->flags & FUNCTION_TEST)) {
            Walk walk = walk_function(program, id, scratch);
            finish_function(&walk);
        }
    }
}
