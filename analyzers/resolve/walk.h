/* The state of a walk through one function, shared by walk.c and places.c.
 *
 * A place has one meaning for the whole function: the first that can be told. That is wrong for a
 * variable which holds values of two types in turn, and enough for nearly all real code. */
#pragma once

#include "analyzers/resolve/index.h"

typedef struct {
    const Shape *shape; /* of the value that it holds */
    Symbol *named;      /* the module, type, function, method or field that it names */
    Symbol *receiver;   /* for a method that may be overridden, the type it was found on */
    bool exact;         /* the value is of that very type, and of no subtype */
    bool called;
    bool known;
    uint8_t assignments; /* saturates */
} Meaning;

typedef struct {
    Program *program;
    FileId file;
    Unit *unit;
    FunctionId id;
    const Function *function;
    Symbol *owner;     /* the function's type, or NULL */
    Meaning *meanings; /* by the function's places */
} Walk;

/* Worked out on first use. A place that is NONE has an empty meaning. */
const Meaning *place_meaning(Walk *walk, PlaceId place);

/* Gives a place that has none the type of a value assigned to it. */
void place_learn(Walk *walk, PlaceId place, const Shape *shape);

static inline const Place *place_at(const Walk *walk, PlaceId place)
{
    return &walk->unit->facts->places.at[place];
}

static inline Meaning *meaning_at(const Walk *walk, PlaceId place)
{
    return &walk->meanings[place - walk->function->places.first];
}

/* The field that a place is, or is a window on. */
static inline FieldId field_behind(const Walk *walk, PlaceId place)
{
    FieldId field = place == NONE ? NONE : walk->unit->place_fields[place];
    return field == NAMES_FUNCTION ? NONE : field;
}
