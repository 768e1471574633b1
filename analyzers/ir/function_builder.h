/* The builder's insides. function_builder.c writes one function; builder.c moves it into the file's
 * facts. */
#pragma once

#include "analyzers/ir/builder.h"

#define ARRAY_OF(Type) g_array_new(false, false, sizeof(Type))

typedef struct {
    BlockId from;
    Label to;
    EdgeKind kind;
    PlaceId value;
} Jump;

/* A function being written. Its indexes count from 0 until it is moved into the file's arrays. */
typedef struct FunctionBuilder {
    Function function;
    GArray *attributes, *places, *ops, *operands, *blocks, *jumps;
    GArray *labels; /* the BlockId of each, once placed */
    GHashTable *shared_places, *variables, *named_labels;
    GArray *shadows;
    GArray *scopes; /* for each, how many shadows there were when it opened */
    bool block_open;
    Label handler;
    uint16_t flags;
    struct FunctionBuilder *outer;
} FunctionBuilder;

typedef struct {
    StringId name; /* 0 if the slot is empty */
    uint32_t hash, length;
} NameSlot;

struct Builder {
    LanguageId language;
    GString *strings, *scratch;
    NameSlot *names; /* an open hash table, which needs no copy of a name to look it up */
    uint32_t name_count, name_room;
    GArray *lines, *functions, *attributes, *places, *ops, *operands, *blocks, *edges;
    GArray *definitions, *imports, *regions;
    FunctionBuilder *body;
};

FunctionBuilder *function_builder_new(void);
void function_builder_free(FunctionBuilder *body);

/* Returns the index of the new record. */
static inline uint32_t append(GArray *array, const void *record)
{
    return g_array_append_vals(array, record, 1)->len - 1;
}
