/* The records of a whole file. */
#include "analyzers/ir/function_builder.h"
#include "base/hash.h"

/* ---- StringIds ---- */

/* Where the name is, or the empty slot where it would go. */
static NameSlot *find_slot(const Builder *builder, NameSlot wanted, const char *text)
{
    for (uint32_t at = wanted.hash;; at++) {
        NameSlot *slot = &builder->names[at & (builder->name_room - 1)];
        if (!slot->name || (text && slot->hash == wanted.hash && slot->length == wanted.length &&
                            memcmp(builder->strings->str + slot->name, text, slot->length) == 0)) {
            return slot;
        }
    }
}

static void grow_names(Builder *builder)
{
    g_autofree NameSlot *old = builder->names;
    builder->name_room *= 2;
    builder->names = g_new0(NameSlot, builder->name_room);
    for (uint32_t i = 0; i < builder->name_room / 2; i++) {
        if (old[i].name) {
            *find_slot(builder, old[i], NULL) = old[i];
        }
    }
}

StringId builder_name_sized(Builder *builder, const char *text, size_t length)
{
    length = length ? strnlen(text, length) : 0;
    NameSlot wanted = {builder->strings->len, hash_fast(text, length), length};
    NameSlot *slot = find_slot(builder, wanted, text);
    if (slot->name || !length) {
        return slot->name;
    }
    *slot = wanted;
    g_string_append_c(g_string_append_len(builder->strings, text, (gssize)length), '\0');
    if (++builder->name_count > builder->name_room / 2) {
        grow_names(builder);
    }
    return wanted.name;
}

StringId builder_name(Builder *builder, const char *text)
{
    return text ? builder_name_sized(builder, text, strlen(text)) : 0;
}

const char *builder_text(const Builder *builder, StringId name)
{
    return builder->strings->str + name;
}

StringId builder_join(Builder *builder, StringId first, const char *separator, StringId second)
{
    if (!first || !second) {
        return first ? first : second;
    }
    /* Nesting makes each joined name longer than the last, which would add up quadratically. */
    if (strlen(builder_text(builder, first)) > BUILDER_MAX_JOINED) {
        return first;
    }
    g_string_assign(builder->scratch, builder_text(builder, first));
    g_string_append(builder->scratch, separator);
    g_string_append(builder->scratch, builder_text(builder, second));
    return builder_name_sized(builder, builder->scratch->str, builder->scratch->len);
}

/* ---- The file ---- */

void builder_define(Builder *builder, Definition definition)
{
    if (definition.name) {
        append(builder->definitions, &definition);
    }
}

void builder_import(Builder *builder, StringId alias, StringId path, uint32_t offset)
{
    if (path) {
        append(builder->imports, &(Import){alias, path, offset});
    }
}

void builder_region(Builder *builder, RegionKind kind, StringId name, Span span)
{
    append(builder->regions, &(Region){kind, name, span});
}

static void relocate_ops(GArray *ops, Relocation *relocate, const void *data)
{
    for (guint i = 0; i < ops->len; i++) {
        Op *op = &g_array_index(ops, Op, i);
        bool in_macro = false;
        op->span = relocate(data, op->span, &in_macro);
        op->flags |= in_macro ? OP_IN_MACRO : 0;
    }
}

void builder_relocate(Builder *builder, Relocation *relocate, const void *data)
{
    bool in_macro = false;
    relocate_ops(builder->ops, relocate, data);
    relocate_ops(builder->body->ops, relocate, data);
    for (guint i = 0; i < builder->functions->len; i++) {
        Function *function = &g_array_index(builder->functions, Function, i);
        Span name = {function->name_offset, function->name_offset};
        function->span = relocate(data, function->span, &in_macro);
        function->name_offset = relocate(data, name, &in_macro).start;
    }
    for (guint i = 0; i < builder->definitions->len; i++) {
        Span *span = &g_array_index(builder->definitions, Definition, i).span;
        *span = relocate(data, *span, &in_macro);
    }
    for (guint i = 0; i < builder->imports->len; i++) {
        uint32_t *offset = &g_array_index(builder->imports, Import, i).offset;
        *offset = relocate(data, (Span){*offset, *offset}, &in_macro).start;
    }
    for (guint i = 0; i < builder->regions->len; i++) {
        Span *span = &g_array_index(builder->regions, Region, i).span;
        *span = relocate(data, *span, &in_macro);
    }
}

/* ---- Functions ---- */

Function *builder_begin_function(Builder *builder, Span span)
{
    FunctionBuilder *body = function_builder_new();
    body->function.span = span;
    body->function.name_offset = span.start;
    body->outer = builder->body;
    builder->body = body;
    return &body->function;
}

Function *builder_function(const Builder *builder)
{
    return &builder->body->function;
}

void builder_attribute(Builder *builder, StringId name, StringId arguments, PlaceId parameter)
{
    append(builder->body->attributes, &(Attribute){name, arguments, parameter});
}

static PlaceId moved(const PlaceId *new_ids, PlaceId place)
{
    return place == NONE ? NONE : new_ids[place];
}

/* Self first, then the parameters, then the rest. Returns each place's index in the file. */
static PlaceId *move_places(Builder *builder, FunctionBuilder *body)
{
    const Place *places = (const Place *)(void *)body->places->data;
    uint32_t count = body->places->len;
    uint32_t selves = 0;
    uint32_t parameters = 0;
    for (uint32_t i = 0; i < count; i++) {
        selves += places[i].kind == PLACE_SELF;
        parameters += places[i].kind == PLACE_PARAMETER;
    }
    PlaceId next_self = builder->places->len;
    PlaceId next_parameter = next_self + selves;
    PlaceId next_other = next_parameter + parameters;
    body->function.places = (Range){next_self, count};
    body->function.parameter_count = selves + parameters;
    g_array_set_size(builder->places, next_self + count);

    PlaceId *new_ids = g_new(PlaceId, count);
    for (uint32_t i = 0; i < count; i++) {
        new_ids[i] = places[i].kind == PLACE_SELF        ? next_self++
                     : places[i].kind == PLACE_PARAMETER ? next_parameter++
                                                         : next_other++;
        Place *place = &g_array_index(builder->places, Place, new_ids[i]);
        memcpy(place, &places[i], sizeof *place);
        place->parent = moved(new_ids, place->parent);
    }
    return new_ids;
}

static Range move_all(GArray *to, const GArray *from)
{
    g_array_append_vals(to, from->data, from->len);
    return (Range){to->len - from->len, from->len};
}

static void move_ops(Builder *builder, FunctionBuilder *body, const PlaceId *new_ids)
{
    for (guint i = 0; i < body->ops->len; i++) {
        Op *op = &g_array_index(body->ops, Op, i);
        op->first_operand += builder->operands->len;
        op->result = moved(new_ids, op->result);
    }
    for (guint i = 0; i < body->operands->len; i++) {
        Operand *operand = &g_array_index(body->operands, Operand, i);
        operand->place = moved(new_ids, operand->place);
    }
    for (guint i = 0; i < body->attributes->len; i++) {
        Attribute *attribute = &g_array_index(body->attributes, Attribute, i);
        attribute->parameter = moved(new_ids, attribute->parameter);
    }
    move_all(builder->operands, body->operands);
    body->function.ops = move_all(builder->ops, body->ops);
    body->function.attributes = move_all(builder->attributes, body->attributes);
}

static int compare_jumps(const void *a, const void *b)
{
    BlockId left = ((const Jump *)a)->from;
    BlockId right = ((const Jump *)b)->from;
    return (left > right) - (left < right);
}

static void move_blocks(Builder *builder, FunctionBuilder *body, const PlaceId *new_ids)
{
    g_array_sort(body->jumps, compare_jumps);
    guint next = 0;
    for (BlockId id = 0; id < body->blocks->len; id++) {
        Block *block = &g_array_index(body->blocks, Block, id);
        block->ops.first += body->function.ops.first;
        block->edges.first = builder->edges->len;
        for (; next < body->jumps->len && g_array_index(body->jumps, Jump, next).from == id;
             next++) {
            Jump jump = g_array_index(body->jumps, Jump, next);
            BlockId target = g_array_index(body->labels, BlockId, jump.to);
            if (target != NONE) { /* else a goto's label is hidden in a macro */
                append(builder->edges, &(Edge){builder->blocks->len + target, jump.kind,
                                               moved(new_ids, jump.value)});
            }
        }
        block->edges.count = builder->edges->len - block->edges.first;
    }
    body->function.blocks = move_all(builder->blocks, body->blocks);
}

void builder_end_function(Builder *builder)
{
    FunctionBuilder *body = builder->body;
    g_autofree PlaceId *new_ids = move_places(builder, body);
    move_ops(builder, body, new_ids);
    move_blocks(builder, body, new_ids);
    append(builder->functions, &body->function);
    builder->body = body->outer;
    function_builder_free(body);
}

/* ---- Start and finish ---- */

static GArray *find_lines(const char *text, size_t length)
{
    GArray *lines = ARRAY_OF(uint32_t);
    const char *end = text + length;
    const char *line = text;
    do {
        append(lines, &(uint32_t){(uint32_t)(line - text)});
        line = memchr(line, '\n', (size_t)(end - line));
    } while (line && ++line < end);
    return lines;
}

Builder *builder_new(LanguageId language, const char *text, size_t length)
{
    Builder *builder = g_new0(Builder, 1);
    builder->language = language;
    builder->strings = g_string_new_len("", 1);
    builder->scratch = g_string_new(NULL);
    builder->name_room = 512;
    builder->names = g_new0(NameSlot, builder->name_room);
    builder->lines = find_lines(text, length);
    builder->functions = ARRAY_OF(Function);
    builder->attributes = ARRAY_OF(Attribute);
    builder->places = ARRAY_OF(Place);
    builder->ops = ARRAY_OF(Op);
    builder->operands = ARRAY_OF(Operand);
    builder->blocks = ARRAY_OF(Block);
    builder->edges = ARRAY_OF(Edge);
    builder->definitions = ARRAY_OF(Definition);
    builder->imports = ARRAY_OF(Import);
    builder->regions = ARRAY_OF(Region);

    Function *top = builder_begin_function(builder, (Span){0, (uint32_t)length});
    top->name = top->qualified = builder_name(builder, "<file>");
    top->flags = FUNCTION_TOP_LEVEL;
    return builder;
}

/* By start, and the outer of two first. */
static int compare_spans(Span a, Span b)
{
    if (a.start != b.start) {
        return a.start < b.start ? -1 : 1;
    }
    return (a.end < b.end) - (a.end > b.end);
}

static int compare_regions(const void *a, const void *b)
{
    return compare_spans(((const Region *)a)->span, ((const Region *)b)->span);
}

static int compare_functions(const void *a, const void *b)
{
    const Function *left = a;
    const Function *right = b;
    if ((left->flags ^ right->flags) & FUNCTION_TOP_LEVEL) {
        return left->flags & FUNCTION_TOP_LEVEL ? -1 : 1;
    }
    return compare_spans(left->span, right->span);
}

/* What holds up to `end`, from a region and those around it. */
typedef struct {
    uint32_t end;
    StringId condition;
    bool is_test;
} RegionContext;

static RegionContext context_at(GArray *stack, uint32_t offset)
{
    while (g_array_index(stack, RegionContext, stack->len - 1).end <= offset) {
        g_array_set_size(stack, stack->len - 1);
    }
    return g_array_index(stack, RegionContext, stack->len - 1);
}

static void enter_region(Builder *builder, GArray *stack, Region region)
{
    if (region.kind == REGION_TEST || region.kind == REGION_CONDITION) {
        RegionContext context = context_at(stack, region.span.start);
        context.end = region.span.end;
        context.is_test |= region.kind == REGION_TEST;
        if (region.kind == REGION_CONDITION) {
            context.condition = builder_join(builder, context.condition, " && ", region.name);
        }
        append(stack, &context);
    }
}

/* Gives each function the condition and the test flag of the regions that it starts in. */
static void apply_regions(Builder *builder)
{
    g_autoptr(GArray) stack = ARRAY_OF(RegionContext);
    append(stack, &(RegionContext){.end = UINT32_MAX});
    const Region *regions = (const Region *)(void *)builder->regions->data;
    guint next = 0;
    for (guint i = 1; i < builder->functions->len; i++) {
        Function *function = &g_array_index(builder->functions, Function, i);
        while (next < builder->regions->len && regions[next].span.start <= function->span.start) {
            enter_region(builder, stack, regions[next++]);
        }
        RegionContext context = context_at(stack, function->span.start);
        function->condition = context.condition;
        function->flags |= context.is_test ? FUNCTION_TEST : 0;
    }
}

/* Frees the array and returns its records, in a block no larger than they are. */
static void *take(GArray *array, uint32_t *out_count)
{
    *out_count = array->len;
    size_t size = (size_t)array->len * g_array_get_element_size(array);
    return g_realloc(g_array_free(array, false), size);
}

IrFile *builder_finish(Builder *builder, StringId package, StringId doc)
{
    builder_end_function(builder);
    g_array_sort(builder->functions, compare_functions);
    g_array_sort(builder->regions, compare_regions);
    apply_regions(builder);

    IrFile *ir = g_new0(IrFile, 1);
    ir->language = builder->language;
    ir->package = package;
    ir->doc = doc;
    ir->strings.count = (uint32_t)builder->strings->len;
    ir->strings.at = g_realloc(g_string_free(builder->strings, false), ir->strings.count);
    ir->lines.at = take(builder->lines, &ir->lines.count);
    ir->functions.at = take(builder->functions, &ir->functions.count);
    ir->attributes.at = take(builder->attributes, &ir->attributes.count);
    ir->places.at = take(builder->places, &ir->places.count);
    ir->ops.at = take(builder->ops, &ir->ops.count);
    ir->operands.at = take(builder->operands, &ir->operands.count);
    ir->blocks.at = take(builder->blocks, &ir->blocks.count);
    ir->edges.at = take(builder->edges, &ir->edges.count);
    ir->definitions.at = take(builder->definitions, &ir->definitions.count);
    ir->imports.at = take(builder->imports, &ir->imports.count);
    ir->regions.at = take(builder->regions, &ir->regions.count);
    for (uint32_t i = 0; i < ir->regions.count; i++) {
        ir->flags |= ir->regions.at[i].kind == REGION_ERROR ? IR_PARTIAL : 0;
    }

    g_string_free(builder->scratch, true);
    g_free(builder->names);
    g_free(builder);
    return ir;
}
