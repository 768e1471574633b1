#include "analyzers/lang/builder.h"

#define MAX_OPERANDS UINT8_MAX
#define ARRAY_OF(Type) g_array_new(false, false, sizeof(Type))

/* What makes a field, a global or a literal the same place when it is named again. */
typedef struct {
    PlaceKind kind;
    PlaceId parent;
    Name name;
    PlaceId place;
} PlaceKey;

/* What a name meant before a scope declared it. */
typedef struct {
    Name name;
    PlaceId place;
} Shadow;

typedef struct {
    BlockId from;
    Label to;
    EdgeKind kind;
    PlaceId value;
} Jump;

/* A function being written. Its indexes count from 0 until it is moved into the file's arrays. */
typedef struct Draft {
    Function function;
    GArray *attributes, *places, *ops, *operands, *blocks, *jumps;
    GArray *labels; /* the BlockId of each, once placed */
    GHashTable *shared_places, *variables, *named_labels;
    GArray *shadows;
    GArray *scopes; /* for each, how many shadows there were when it opened */
    bool block_open;
    Label handler;
    uint16_t flags;
    struct Draft *outer;
} Draft;

struct Builder {
    LanguageId language;
    GString *strings, *scratch;
    GStringChunk *keys;
    GHashTable *names;
    GArray *lines, *functions, *attributes, *places, *ops, *operands, *blocks, *edges;
    GArray *definitions, *imports, *regions;
    Draft *draft;
};

static uint32_t append(GArray *array, const void *record)
{
    return g_array_append_vals(array, record, 1)->len - 1;
}

/* Tables from a Name to an index. One more is stored, so that an absent key reads as NONE. */
static uint32_t table_get(GHashTable *table, Name name)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(table, GUINT_TO_POINTER(name))) - 1;
}

static void table_set(GHashTable *table, Name name, uint32_t index)
{
    g_hash_table_insert(table, GUINT_TO_POINTER(name), GUINT_TO_POINTER(index + 1));
}

/* ---- Names ---- */

static Name intern_scratch(Builder *builder)
{
    const char *text = builder->scratch->str;
    Name name = GPOINTER_TO_UINT(g_hash_table_lookup(builder->names, text));
    if (name == 0 && *text) {
        name = (Name)builder->strings->len;
        g_string_append_len(builder->strings, text, (gssize)strlen(text) + 1);
        g_hash_table_insert(builder->names, g_string_chunk_insert(builder->keys, text),
                            GUINT_TO_POINTER(name));
    }
    return name;
}

Name builder_name_sized(Builder *builder, const char *text, size_t length)
{
    g_string_append_len(g_string_truncate(builder->scratch, 0), text, (gssize)length);
    return intern_scratch(builder);
}

Name builder_name(Builder *builder, const char *text)
{
    return text ? builder_name_sized(builder, text, strlen(text)) : 0;
}

const char *builder_text(const Builder *builder, Name name)
{
    return builder->strings->str + name;
}

Name builder_join(Builder *builder, Name first, const char *separator, Name second)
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
    return intern_scratch(builder);
}

/* ---- The file ---- */

void builder_define(Builder *builder, Definition definition)
{
    if (definition.name) {
        append(builder->definitions, &definition);
    }
}

void builder_import(Builder *builder, Name alias, Name path, uint32_t offset)
{
    if (path) {
        append(builder->imports, &(Import){alias, path, offset});
    }
}

void builder_region(Builder *builder, RegionKind kind, Name name, Span span)
{
    append(builder->regions, &(Region){kind, name, span});
}

/* ---- Places ---- */

static PlaceId add_place(Builder *builder, PlaceKind kind, PlaceId parent, Name name, Name type)
{
    Place place;
    memset(&place, 0, sizeof place); /* padding too: facts are written out as they are */
    place.kind = kind;
    place.parent = parent;
    place.name = name;
    place.type = type;
    return append(builder->draft->places, &place);
}

static guint place_key_hash(const void *data)
{
    const PlaceKey *key = data;
    return (key->parent * 0x9E3779B1U) ^ (key->name * 16 + key->kind);
}

static gboolean place_key_equal(const void *a, const void *b)
{
    return memcmp(a, b, offsetof(PlaceKey, place)) == 0;
}

static PlaceId shared_place(Builder *builder, PlaceKind kind, PlaceId parent, Name name)
{
    PlaceKey key = {kind, parent, name};
    const PlaceKey *known = g_hash_table_lookup(builder->draft->shared_places, &key);
    if (known) {
        return known->place;
    }
    key.place = add_place(builder, kind, parent, name, 0);
    g_hash_table_add(builder->draft->shared_places, g_memdup2(&key, sizeof key));
    return key.place;
}

PlaceId builder_named(Builder *builder, PlaceKind kind, Name name)
{
    return shared_place(builder, kind, NONE, name);
}

PlaceId builder_field(Builder *builder, PlaceId parent, Name name)
{
    return shared_place(builder, PLACE_FIELD, parent == NONE ? builder_temporary(builder) : parent,
                        name);
}

PlaceId builder_temporary(Builder *builder)
{
    return add_place(builder, PLACE_TEMPORARY, NONE, 0, 0);
}

Place *builder_place(const Builder *builder, PlaceId place)
{
    return &g_array_index(builder->draft->places, Place, place);
}

void builder_open_scope(Builder *builder)
{
    append(builder->draft->scopes, &builder->draft->shadows->len);
}

void builder_close_scope(Builder *builder)
{
    Draft *draft = builder->draft;
    guint kept = g_array_index(draft->scopes, guint, draft->scopes->len - 1);
    for (guint i = draft->shadows->len; i > kept; i--) {
        Shadow shadow = g_array_index(draft->shadows, Shadow, i - 1);
        table_set(draft->variables, shadow.name, shadow.place);
    }
    g_array_set_size(draft->shadows, kept);
    g_array_set_size(draft->scopes, draft->scopes->len - 1);
}

bool builder_at_file_scope(const Builder *builder)
{
    return !builder->draft->outer && builder->draft->scopes->len == 0;
}

void builder_alias(Builder *builder, Name name, PlaceId place)
{
    append(builder->draft->shadows, &(Shadow){name, builder_find(builder, name)});
    table_set(builder->draft->variables, name, place);
}

PlaceId builder_declare(Builder *builder, PlaceKind kind, Name name, Name type)
{
    PlaceId place = add_place(builder, kind, NONE, name, type);
    builder_alias(builder, name, place);
    return place;
}

PlaceId builder_hoist(Builder *builder, Name name)
{
    if (builder_find(builder, name) == NONE) {
        table_set(builder->draft->variables, name, add_place(builder, PLACE_LOCAL, NONE, name, 0));
    }
    return builder_find(builder, name);
}

PlaceId builder_find(const Builder *builder, Name name)
{
    return table_get(builder->draft->variables, name);
}

/* ---- Blocks ---- */

static BlockId open_block(Draft *draft)
{
    if (!draft->block_open) {
        draft->block_open = true;
        append(draft->blocks, &(Block){.ops.first = draft->ops->len});
    }
    return draft->blocks->len - 1;
}

Label builder_label(Builder *builder)
{
    return append(builder->draft->labels, &(BlockId){NONE});
}

Label builder_named_label(Builder *builder, Name name)
{
    if (table_get(builder->draft->named_labels, name) == NONE) {
        table_set(builder->draft->named_labels, name, builder_label(builder));
    }
    return table_get(builder->draft->named_labels, name);
}

void builder_edge(Builder *builder, BlockId from, EdgeKind kind, Label to, PlaceId value)
{
    append(builder->draft->jumps, &(Jump){from, to, kind, value});
}

BlockId builder_end_block(Builder *builder)
{
    Draft *draft = builder->draft;
    BlockId block = open_block(draft);
    draft->block_open = false;
    if (draft->handler != NONE) {
        builder_edge(builder, block, EDGE_ERROR, draft->handler, NONE);
    }
    return block;
}

void builder_jump(Builder *builder, Label label)
{
    if (builder->draft->block_open) {
        builder_edge(builder, builder_end_block(builder), EDGE_PLAIN, label, NONE);
    }
}

void builder_place_label(Builder *builder, Label label)
{
    Draft *draft = builder->draft;
    BlockId last = draft->blocks->len - 1;
    BlockId *placed = &g_array_index(draft->labels, BlockId, label);
    /* Both arms of an #if may define one label. A goto then reaches the first. */
    if (*placed != NONE) {
        return;
    }
    /* An empty block takes the label itself, but for the entry, which nothing may jump to. */
    if (last == 0 || g_array_index(draft->blocks, Block, last).ops.count > 0) {
        builder_jump(builder, label);
    }
    *placed = open_block(draft);
}

bool builder_is_open(const Builder *builder)
{
    return builder->draft->block_open;
}

Label builder_set_handler(Builder *builder, Label handler)
{
    Label previous = builder->draft->handler;
    builder->draft->handler = handler;
    return previous;
}

/* ---- Ops ---- */

static bool is_plain_number(const Builder *builder, Operand operand)
{
    return operand.place != NONE && !operand.label &&
           builder_place(builder, operand.place)->kind == PLACE_NUMBER;
}

/* Keeps the first operands where they are, and gathers the rest into values of their own. */
static PlaceId add_wide_op(Builder *builder, Op op, const Operand *operands, size_t count)
{
    const size_t kept = MAX_OPERANDS / 2;
    g_autoptr(GArray) rest = ARRAY_OF(Operand);
    for (size_t i = kept; i < count; i++) {
        if (!is_plain_number(builder, operands[i])) {
            append(rest, &operands[i]);
        }
    }
    g_autoptr(GArray) fewer = g_array_append_vals(ARRAY_OF(Operand), operands, kept);
    for (guint i = 0; i < rest->len; i += MAX_OPERANDS) {
        Op group = {.kind = OP_CONSTRUCT, .result = builder_temporary(builder), .span = op.span};
        group.name = op.kind == OP_CONSTRUCT ? op.name : 0;
        builder_op(builder, group, &g_array_index(rest, Operand, i),
                   MIN(rest->len - i, MAX_OPERANDS));
        append(fewer, &(Operand){group.result, 0});
    }
    return builder_op(builder, op, (const Operand *)(void *)fewer->data, fewer->len);
}

PlaceId builder_op(Builder *builder, Op op, const Operand *operands, size_t count)
{
    if (count > MAX_OPERANDS) {
        return add_wide_op(builder, op, operands, count);
    }
    Draft *draft = builder->draft;
    op.flags |= draft->flags;
    op.operand_count = (uint8_t)count;
    op.first_operand = draft->operands->len;
    for (size_t i = 0; i < count; i++) {
        Operand operand = operands[i];
        bool may_be_absent = (op.flags & OP_RANGE) && i > 0;
        if (operand.place == NONE && !may_be_absent) {
            operand.place = builder_temporary(builder);
        }
        append(draft->operands, &operand);
    }
    BlockId block = open_block(draft);
    g_array_index(draft->blocks, Block, block).ops.count++;
    append(draft->ops, &op);
    return op.result;
}

uint16_t builder_set_flags(Builder *builder, uint16_t flags)
{
    uint16_t previous = builder->draft->flags;
    builder->draft->flags = flags;
    return previous;
}

uint16_t builder_flags(const Builder *builder)
{
    return builder->draft->flags;
}

/* ---- Functions ---- */

static Draft *draft_new(void)
{
    Draft *draft = g_new0(Draft, 1);
    draft->attributes = ARRAY_OF(Attribute);
    draft->places = ARRAY_OF(Place);
    draft->ops = ARRAY_OF(Op);
    draft->operands = ARRAY_OF(Operand);
    draft->blocks = ARRAY_OF(Block);
    draft->jumps = ARRAY_OF(Jump);
    draft->labels = ARRAY_OF(BlockId);
    draft->shadows = ARRAY_OF(Shadow);
    draft->scopes = ARRAY_OF(guint);
    draft->shared_places = g_hash_table_new_full(place_key_hash, place_key_equal, g_free, NULL);
    draft->variables = g_hash_table_new(NULL, NULL);
    draft->named_labels = g_hash_table_new(NULL, NULL);
    draft->handler = NONE;
    return draft;
}

static void draft_free(Draft *draft)
{
    GArray *arrays[] = {draft->attributes, draft->places,  draft->ops,
                        draft->operands,   draft->blocks,  draft->jumps,
                        draft->labels,     draft->shadows, draft->scopes};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) {
        g_array_unref(arrays[i]);
    }
    g_hash_table_unref(draft->shared_places);
    g_hash_table_unref(draft->variables);
    g_hash_table_unref(draft->named_labels);
    g_free(draft);
}

Function *builder_begin_function(Builder *builder, Span span)
{
    Draft *draft = draft_new();
    draft->function.span = span;
    draft->function.name_offset = span.start;
    draft->outer = builder->draft;
    builder->draft = draft;
    open_block(draft);
    return &draft->function;
}

Function *builder_function(const Builder *builder)
{
    return &builder->draft->function;
}

void builder_attribute(Builder *builder, Name name, Name arguments, PlaceId parameter)
{
    append(builder->draft->attributes, &(Attribute){name, arguments, parameter});
}

static PlaceId moved(const PlaceId *new_ids, PlaceId place)
{
    return place == NONE ? NONE : new_ids[place];
}

/* Self first, then the parameters, then the rest. Returns each place's index in the file. */
static PlaceId *move_places(Builder *builder, Draft *draft)
{
    const Place *places = (const Place *)(void *)draft->places->data;
    uint32_t count = draft->places->len;
    uint32_t selves = 0;
    uint32_t parameters = 0;
    for (uint32_t i = 0; i < count; i++) {
        selves += places[i].kind == PLACE_SELF;
        parameters += places[i].kind == PLACE_PARAMETER;
    }
    PlaceId next_self = builder->places->len;
    PlaceId next_parameter = next_self + selves;
    PlaceId next_other = next_parameter + parameters;
    draft->function.places = (Range){next_self, count};
    draft->function.parameter_count = selves + parameters;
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

static void move_ops(Builder *builder, Draft *draft, const PlaceId *new_ids)
{
    for (guint i = 0; i < draft->ops->len; i++) {
        Op *op = &g_array_index(draft->ops, Op, i);
        op->first_operand += builder->operands->len;
        op->result = moved(new_ids, op->result);
    }
    for (guint i = 0; i < draft->operands->len; i++) {
        Operand *operand = &g_array_index(draft->operands, Operand, i);
        operand->place = moved(new_ids, operand->place);
    }
    for (guint i = 0; i < draft->attributes->len; i++) {
        Attribute *attribute = &g_array_index(draft->attributes, Attribute, i);
        attribute->parameter = moved(new_ids, attribute->parameter);
    }
    move_all(builder->operands, draft->operands);
    draft->function.ops = move_all(builder->ops, draft->ops);
    draft->function.attributes = move_all(builder->attributes, draft->attributes);
}

static int compare_jumps(const void *a, const void *b)
{
    BlockId left = ((const Jump *)a)->from;
    BlockId right = ((const Jump *)b)->from;
    return (left > right) - (left < right);
}

static void move_blocks(Builder *builder, Draft *draft, const PlaceId *new_ids)
{
    g_array_sort(draft->jumps, compare_jumps);
    guint next = 0;
    for (BlockId id = 0; id < draft->blocks->len; id++) {
        Block *block = &g_array_index(draft->blocks, Block, id);
        block->ops.first += draft->function.ops.first;
        block->edges.first = builder->edges->len;
        for (; next < draft->jumps->len && g_array_index(draft->jumps, Jump, next).from == id;
             next++) {
            Jump jump = g_array_index(draft->jumps, Jump, next);
            BlockId target = g_array_index(draft->labels, BlockId, jump.to);
            if (target != NONE) { /* else a goto's label is hidden in a macro */
                append(builder->edges, &(Edge){builder->blocks->len + target, jump.kind,
                                               moved(new_ids, jump.value)});
            }
        }
        block->edges.count = builder->edges->len - block->edges.first;
    }
    draft->function.blocks = move_all(builder->blocks, draft->blocks);
}

void builder_end_function(Builder *builder)
{
    Draft *draft = builder->draft;
    g_autofree PlaceId *new_ids = move_places(builder, draft);
    move_ops(builder, draft, new_ids);
    move_blocks(builder, draft, new_ids);
    append(builder->functions, &draft->function);
    builder->draft = draft->outer;
    draft_free(draft);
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
    builder->keys = g_string_chunk_new(4096);
    builder->names = g_hash_table_new(g_str_hash, g_str_equal);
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
    Name condition;
    bool is_test;
} Context;

static Context context_at(GArray *stack, uint32_t offset)
{
    while (g_array_index(stack, Context, stack->len - 1).end <= offset) {
        g_array_set_size(stack, stack->len - 1);
    }
    return g_array_index(stack, Context, stack->len - 1);
}

static void enter_region(Builder *builder, GArray *stack, Region region)
{
    if (region.kind == REGION_TEST || region.kind == REGION_CONDITION) {
        Context context = context_at(stack, region.span.start);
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
    g_autoptr(GArray) stack = ARRAY_OF(Context);
    append(stack, &(Context){.end = UINT32_MAX});
    const Region *regions = (const Region *)(void *)builder->regions->data;
    guint next = 0;
    for (guint i = 1; i < builder->functions->len; i++) {
        Function *function = &g_array_index(builder->functions, Function, i);
        while (next < builder->regions->len && regions[next].span.start <= function->span.start) {
            enter_region(builder, stack, regions[next++]);
        }
        Context context = context_at(stack, function->span.start);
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

Facts *builder_finish(Builder *builder, Name package, Name doc)
{
    builder_end_function(builder);
    g_array_sort(builder->functions, compare_functions);
    g_array_sort(builder->regions, compare_regions);
    apply_regions(builder);

    Facts *facts = g_new0(Facts, 1);
    facts->language = builder->language;
    facts->package = package;
    facts->doc = doc;
    facts->strings.count = (uint32_t)builder->strings->len;
    facts->strings.at = g_realloc(g_string_free(builder->strings, false), facts->strings.count);
    facts->lines.at = take(builder->lines, &facts->lines.count);
    facts->functions.at = take(builder->functions, &facts->functions.count);
    facts->attributes.at = take(builder->attributes, &facts->attributes.count);
    facts->places.at = take(builder->places, &facts->places.count);
    facts->ops.at = take(builder->ops, &facts->ops.count);
    facts->operands.at = take(builder->operands, &facts->operands.count);
    facts->blocks.at = take(builder->blocks, &facts->blocks.count);
    facts->edges.at = take(builder->edges, &facts->edges.count);
    facts->definitions.at = take(builder->definitions, &facts->definitions.count);
    facts->imports.at = take(builder->imports, &facts->imports.count);
    facts->regions.at = take(builder->regions, &facts->regions.count);
    for (uint32_t i = 0; i < facts->regions.count; i++) {
        facts->flags |= facts->regions.at[i].kind == REGION_ERROR ? FACTS_PARTIAL : 0;
    }

    g_string_free(builder->scratch, true);
    g_string_chunk_free(builder->keys);
    g_hash_table_unref(builder->names);
    g_free(builder);
    return facts;
}
