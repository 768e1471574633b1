#include "analyzers/frontend/clang/overlay.h"

#include <stdlib.h>
#include <string.h>

#include "analyzers/frontend/clang/editor.h"
#include "analyzers/frontend/clang/records.h"

/* Each note searches its function. This many records in all take a few seconds. */
#define MOST_WORK 1000000000
#define MOST_OPERANDS UINT8_MAX

/* The value of a macro's use is to come from two calls. */
typedef struct {
    OpId use;
    PlaceId own;
    PlaceId hidden;
} Join;

typedef struct {
    IrFile *ir;
    Editor *editor;
    const Function *function; /* that the records are about; NULL if the facts do not have it */
    GArray *added;            /* the PlaceIds of its new places that have names */
    GArray *results;          /* the PlaceId for each of its call records */
    GArray *joins;            /* made last, so that every note finds the results that it expects */
} Overlay;

/* Where new ops go, and whether missing places may be made. */
typedef struct {
    uint32_t offset;
    OpId host; /* NONE: only look */
} InsertionPoint;

static uint32_t number(const char *field)
{
    return MIN(g_ascii_strtoull(field, NULL, 10), NONE);
}

static bool covers(Span outer, Span inner)
{
    return outer.start <= inner.start && inner.end <= outer.end;
}

static uint32_t width(Span span)
{
    return span.end - span.start;
}

static Op *first_op(const Overlay *overlay)
{
    return overlay->ir->ops.at + overlay->function->ops.first;
}

static Op *end_op(const Overlay *overlay)
{
    return first_op(overlay) + overlay->function->ops.count;
}

/* The last op that computes the expression at `span`. */
static Op *find_op(const Overlay *overlay, Span span)
{
    for (Op *op = end_op(overlay); op > first_op(overlay);) {
        op--;
        if (op->span.start == span.start && op->span.end == span.end && op->result != NONE &&
            !(op->flags & OP_IN_MACRO) &&
            overlay->ir->places.at[op->result].kind == PLACE_TEMPORARY) {
            return op;
        }
    }
    return NULL;
}

static PlaceId add_place(Overlay *overlay, PlaceKind kind, PlaceId parent, StringId name)
{
    Place place = {.kind = kind, .parent = parent, .name = name};
    PlaceId id = editor_add_place(overlay->editor, overlay->function, place);
    if (kind != PLACE_TEMPORARY) {
        g_array_append_val(overlay->added, id);
    }
    return id;
}

static PlaceId add_temporary(Overlay *overlay)
{
    return add_place(overlay, PLACE_TEMPORARY, NONE, 0);
}

/* A place of which a function has one for each name. */
static PlaceId find_place(Overlay *overlay, InsertionPoint spot, PlaceKind kind, PlaceId parent,
                          const char *text)
{
    StringId name = editor_name(overlay->editor, text);
    Range old = overlay->function->places;
    for (uint32_t i = 0; i < old.count + overlay->added->len; i++) {
        PlaceId id =
            i < old.count ? old.first + i : g_array_index(overlay->added, PlaceId, i - old.count);
        const Place *place = &overlay->ir->places.at[id];
        if (place->name == name && place->kind == kind &&
            (kind != PLACE_FIELD || place->parent == parent)) {
            return id;
        }
    }
    return spot.host == NONE ? NONE : add_place(overlay, kind, parent, name);
}

static bool is_variable(const IrFile *ir, PlaceId place, StringId name)
{
    return ir->places.at[place].name == name && ir->places.at[place].kind <= PLACE_GLOBAL;
}

/* Of several variables with one name, the one that the code around `offset` uses. */
static PlaceId find_used_variable(const Overlay *overlay, StringId name, uint32_t offset)
{
    const IrFile *ir = overlay->ir;
    for (const Op *op = first_op(overlay); op < end_op(overlay); op++) {
        for (uint32_t i = 0; covers(op->span, (Span){offset, offset}) && i <= op->operand_count;
             i++) {
            PlaceId place = i < op->operand_count ? ir_operand(ir, op, i) : op->result;
            if (place != NONE && is_variable(ir, ir_place_root(ir, place), name)) {
                return ir_place_root(ir, place);
            }
        }
    }
    return NONE;
}

static PlaceId find_variable(Overlay *overlay, InsertionPoint spot, const char *text)
{
    StringId name = editor_name(overlay->editor, text);
    Range places = overlay->function->places;
    PlaceId found = NONE;
    for (PlaceId id = places.first; id < places.first + places.count; id++) {
        if (is_variable(overlay->ir, id, name) && found != NONE) {
            return find_used_variable(overlay, name, spot.offset);
        }
        found = is_variable(overlay->ir, id, name) ? id : found;
    }
    return found != NONE ? found : find_place(overlay, spot, PLACE_GLOBAL, NONE, text);
}

static PlaceId find_root(Overlay *overlay, InsertionPoint spot, const char *root)
{
    switch (*root) {
    case MARK_SPAN: {
        const char *colon = strchr(root, ':');
        const Op *op = colon ? find_op(overlay, (Span){number(root + 1), number(colon + 1)}) : NULL;
        return op ? op->result : NONE;
    }
    case MARK_CALL:
        return number(root + 1) < overlay->results->len
                   ? g_array_index(overlay->results, PlaceId, number(root + 1))
                   : NONE;
    case MARK_NUMBER:
        return find_place(overlay, spot, PLACE_NUMBER, NONE, root + 1);
    case MARK_STRING:
        return find_place(overlay, spot, PLACE_STRING, NONE, "");
    default:
        return find_variable(overlay, spot, root);
    }
}

static PlaceId find_value(Overlay *overlay, InsertionPoint spot, const char *value)
{
    g_auto(GStrv) steps = g_strsplit(value, ".", -1);
    PlaceId place = steps[0] && *steps[0] ? find_root(overlay, spot, steps[0]) : NONE;
    for (char **field = steps + 1; place != NONE && *field; field++) {
        place = find_place(overlay, spot, PLACE_FIELD, place, *field);
    }
    return place;
}

/* A pointer keeps the type that it was declared with: that is the name which rules know. So
 * does a C++ reference, whose uses have the type of what it refers to. */
static void set_type(Overlay *overlay, PlaceId id, char **type)
{
    uint8_t flags =
        number(type[0]) & (PLACE_REFERENCE | PLACE_ARRAY | PLACE_SIGNED | PLACE_UNSIGNED);
    StringId spelling = editor_name(overlay->editor, type[2]);
    Place *place = &overlay->ir->places.at[id];
    place->flags |= flags;
    place->bits = number(type[1]);
    bool is_reference = flags & PLACE_REFERENCE || strchr(ir_text(overlay->ir, place->type), '&');
    if (spelling && !(place->type && is_reference)) {
        place->type = spelling;
    }
}

static const Function *find_function(const IrFile *ir, uint32_t name_offset)
{
    uint32_t low = 0;
    uint32_t high = ir->functions.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (ir->functions.at[middle].span.start <= name_offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const Function *function = low > 0 ? &ir->functions.at[low - 1] : NULL;
    bool found =
        function && name_offset < function->span.end && !(function->flags & FUNCTION_TOP_LEVEL);
    return found ? function : NULL;
}

static void apply_function(Overlay *overlay, char **fields)
{
    const Function *function = find_function(overlay->ir, number(fields[0]));
    bool has_code = function && function->places.count > 0 && function->ops.count > 0;
    overlay->function = has_code ? function : NULL;
    overlay->ir->flags |= function ? IR_CLANG : 0;
    g_array_set_size(overlay->added, 0);
    g_array_set_size(overlay->results, 0);
}

static void apply_type(Overlay *overlay, char **fields)
{
    PlaceId place = find_value(overlay, (InsertionPoint){number(fields[0]), NONE}, fields[1]);
    if (place != NONE) {
        set_type(overlay, place, fields + 2);
    }
}

static uint16_t change_flags(const char *field)
{
    return number(field) & (OP_NARROWING | OP_SIGN_CHANGE);
}

static void apply_explicit(Overlay *overlay, char **fields)
{
    Op *op = find_op(overlay, (Span){number(fields[0]), number(fields[1])});
    if (op && op->kind == OP_CAST) {
        op->flags |= change_flags(fields[2]);
        set_type(overlay, op->result, fields + 3);
    }
}

static uint32_t operand_position(const IrFile *ir, const Op *op, PlaceId place)
{
    /* A store's first operand is where the value goes, and a call's is the callee. */
    for (uint32_t i = op->kind == OP_STORE || op->kind == OP_CALL; i < op->operand_count; i++) {
        if (ir_operand(ir, op, i) == place) {
            return i;
        }
    }
    return NONE;
}

/* The innermost op around `span` that takes `place`. */
static Op *find_consumer(const Overlay *overlay, Span span, PlaceId place)
{
    Op *consumer = NULL;
    for (Op *op = first_op(overlay); op < end_op(overlay); op++) {
        if (covers(op->span, span) && (!consumer || width(op->span) < width(consumer->span)) &&
            operand_position(overlay->ir, op, place) != NONE) {
            consumer = op;
        }
    }
    return consumer;
}

/* Only where a value is handed on. In a comparison or a sum, a cast would come between a check and
 * the variable that it is about. */
static bool hands_value_on(const Op *op)
{
    return op->kind == OP_COPY || op->kind == OP_STORE || op->kind == OP_CALL ||
           op->kind == OP_RETURN || op->kind == OP_CONSTRUCT;
}

/* What the expanded macro at `span` gives, if that is assigned or returned; else NONE. */
static PlaceId value_of_macro(const Overlay *overlay, Span span)
{
    const Region *use = ir_region_at(overlay->ir, REGION_MACRO, span.start);
    if (!use || use->span.start != span.start || use->span.end != span.end) {
        return NONE;
    }
    for (const Op *op = first_op(overlay); op < end_op(overlay); op++) {
        if (covers(op->span, span) && !(op->flags & OP_IN_MACRO)) {
            bool takes_one = op->kind == OP_COPY || op->kind == OP_RETURN || op->kind == OP_STORE;
            return takes_one ? ir_operand(overlay->ir, op, op->kind == OP_STORE) : NONE;
        }
    }
    return NONE;
}

static void apply_implicit(Overlay *overlay, char **fields)
{
    IrFile *ir = overlay->ir;
    Span span = {number(fields[0]), number(fields[1])};
    PlaceId value = find_value(overlay, (InsertionPoint){span.start, NONE}, fields[2]);
    value = value == NONE ? value_of_macro(overlay, span) : value;
    const Op *consumer =
        value != NONE && span.start <= span.end ? find_consumer(overlay, span, value) : NULL;
    if (!consumer || !hands_value_on(consumer)) {
        return;
    }
    Op cast = {
        .flags = OP_FROM_CLANG | change_flags(fields[3]),
        .kind = OP_CAST,
        .result = add_temporary(overlay),
        .name = editor_name(overlay->editor, fields[6]),
        .span = span,
    };
    set_type(overlay, cast.result, fields + 4);
    editor_add_op(overlay->editor, consumer - ir->ops.at, EDIT_BEFORE, cast, &value, 1);
    uint32_t operand = consumer->first_operand + operand_position(ir, consumer, value);
    ir->operands.at[operand].place = cast.result;
}

/* Adds an op of a macro's body next to the macro's use. */
static PlaceId add_macro_op(Overlay *overlay, InsertionPoint spot, Op op, const GArray *operands)
{
    op.flags = OP_FROM_CLANG | OP_IN_MACRO;
    op.span = overlay->ir->ops.at[spot.host].span;
    op.result = add_temporary(overlay);
    editor_add_op(overlay->editor, spot.host, EDIT_BEFORE, op, (const PlaceId *)operands->data,
                  MIN(operands->len, MOST_OPERANDS));
    return op.result;
}

static PlaceId find_argument(Overlay *overlay, InsertionPoint spot, const char *argument)
{
    bool derived = *argument == MARK_ADDRESS || *argument == MARK_MIXTURE;
    g_auto(GStrv) values = g_strsplit(argument + derived, " ", -1);
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(PlaceId));
    for (char **value = values; *value; value++) {
        PlaceId part = find_value(overlay, spot, *value);
        g_array_append_vals(parts, &part, part != NONE);
    }
    if (parts->len == 0) {
        return add_temporary(overlay);
    }
    if (!derived) {
        return g_array_index(parts, PlaceId, 0);
    }
    OpKind kind = *argument == MARK_ADDRESS ? OP_ADDRESS : OP_OPAQUE;
    return add_macro_op(overlay, spot, (Op){.kind = kind}, parts);
}

/* To tree-sitter the use of a macro is a call, unless it has been expanded. */
static OpId find_macro_use(const Overlay *overlay, uint32_t offset)
{
    for (const Op *op = first_op(overlay); op < end_op(overlay); op++) {
        if (op->kind == OP_CALL && op->span.start == offset && !(op->flags & OP_IN_MACRO)) {
            return op - overlay->ir->ops.at;
        }
    }
    return NONE;
}

/* The call by the macro's own name stays, since a rule may know that name. Its result joins that of
 * the hidden call. */
static void join_results(Overlay *overlay)
{
    for (unsigned i = 0; i < overlay->joins->len; i++) {
        Join join = g_array_index(overlay->joins, Join, i);
        Op *use = &overlay->ir->ops.at[join.use];
        Op op = {OP_FROM_CLANG | OP_IN_MACRO, OP_OPAQUE, .result = use->result, .span = use->span};
        use->result = join.own;
        editor_add_op(overlay->editor, join.use, EDIT_AFTER, op, (PlaceId[]){join.own, join.hidden},
                      2);
    }
}

/* Of several calls in one macro, the last gives its value. */
static void plan_join(Overlay *overlay, OpId use, PlaceId hidden)
{
    GArray *joins = overlay->joins;
    if (joins->len > 0 && g_array_index(joins, Join, joins->len - 1).use == use) {
        g_array_index(joins, Join, joins->len - 1).hidden = hidden;
    } else if (overlay->ir->ops.at[use].result != NONE) {
        Join join = {use, add_temporary(overlay), hidden};
        g_array_append_val(joins, join);
    }
}

static void apply_call(Overlay *overlay, char **fields)
{
    InsertionPoint spot = {number(fields[0]), find_macro_use(overlay, number(fields[0]))};
    PlaceId result = NONE;
    if (spot.host != NONE) {
        g_autoptr(GArray) operands = g_array_new(false, false, sizeof(PlaceId));
        PlaceId callee = find_place(overlay, spot, PLACE_GLOBAL, NONE, fields[1]);
        g_array_append_val(operands, callee);
        for (char **argument = fields + 3; *argument; argument++) {
            PlaceId place = find_argument(overlay, spot, *argument);
            g_array_append_val(operands, place);
        }
        Op call = {.kind = OP_CALL, .name = editor_name(overlay->editor, fields[1])};
        result = add_macro_op(overlay, spot, call, operands);
        if (number(fields[2])) {
            plan_join(overlay, spot.host, result);
        }
    }
    g_array_append_val(overlay->results, result);
}

static const struct {
    const char *kind;
    unsigned fields;
    void (*apply)(Overlay *overlay, char **fields);
} NOTES[] = {
    {NOTE_FUNCTION, 1, apply_function}, {NOTE_TYPE, 5, apply_type},
    {NOTE_IMPLICIT, 7, apply_implicit}, {NOTE_EXPLICIT, 6, apply_explicit},
    {NOTE_CALL, 3, apply_call},
};

static void apply_note(Overlay *overlay, const char *note)
{
    g_auto(GStrv) fields = g_strsplit(note, "\t", -1);
    for (size_t i = 0; i < G_N_ELEMENTS(NOTES); i++) {
        if (g_strv_length(fields) > NOTES[i].fields && g_str_equal(fields[0], NOTES[i].kind) &&
            (overlay->function || NOTES[i].apply == apply_function)) {
            NOTES[i].apply(overlay, fields + 1);
        }
    }
}

void overlay_apply(IrFile *ir, const char *records)
{
    g_autoptr(GArray) added = g_array_new(false, false, sizeof(PlaceId));
    g_autoptr(GArray) results = g_array_new(false, false, sizeof(PlaceId));
    g_autoptr(GArray) joins = g_array_new(false, false, sizeof(Join));
    Overlay overlay = {ir, editor_new(ir), NULL, added, results, joins};
    for (uint64_t work = 0; *records && work < MOST_WORK;) {
        const char *end = strchrnul(records, '\n');
        g_autofree char *note = g_strndup(records, end - records);
        apply_note(&overlay, note);
        records = end + (*end == '\n');
        if (overlay.function) {
            work += overlay.function->ops.count + overlay.function->places.count + added->len;
        }
    }
    join_results(&overlay);
    editor_finish(overlay.editor);
}
