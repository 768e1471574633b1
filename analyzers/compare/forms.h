/* Values as hashes that can be compared between two versions of a program. Copies and casts are
 * seen through, and constants count by their values. */
#pragma once

#include "analyzers/dataflow/values/terms.h"

/* One value, hashed three ways. All zero for none. */
typedef struct {
    uint32_t spelled;  /* with variables by name: outlasts an edit to where they come from */
    uint32_t resolved; /* with variables by where they come from: outlasts a new name */
    uint32_t outline;  /* with no variables at all: outlasts a move to another function */
} Form;

/* The outline of a plain variable. */
#define OUTLINE_VARIABLE 1U

static inline bool forms_agree(Form a, Form b)
{
    return a.spelled == b.spelled || a.resolved == b.resolved;
}

Form form_of_text(const char *text);
Form form_join(Form a, Form b);

/* Sets of one function's variables. Past 64 of them, some share a bit. */
typedef struct {
    uint64_t own; /* what a value is computed from: `hdr.len` for `hdr.len + 1` */
    uint64_t all; /* with what those are parts or results of: `hdr` too */
} VariableSet;

static inline bool variables_overlap(VariableSet a, VariableSet b)
{
    return a.own & b.all || a.all & b.own;
}

typedef enum {
    VALUE_INPUT = 1 << 0,    /* the analysis follows input to it */
    VALUE_ARGUMENT = 1 << 1, /* it comes from a parameter other than self */
    VALUE_STATE = 1 << 2,    /* it comes from self, or from a global */
} ValueSource;

typedef struct {
    Form form;
    VariableSet variables;
    uint8_t sources;    /* ValueSource */
    Form root;          /* the first variable in it: `hdr` */
    uint32_t field;     /* the spelled form of the name of the first declared field in it, or 0 */
    uint32_t parameter; /* likewise of the first parameter that it comes from */
} ValueForm;

/* Adds all of `part` but its form to `whole`. */
void value_form_include(ValueForm *whole, const ValueForm *part);

typedef struct FormReader FormReader;

/* `arguments` is NULL, or has one value for each parameter: those that some caller passes. Both
 * must outlive the reader. */
FormReader *form_reader_new(TermGraph *terms, const ValueForm *arguments);
void form_reader_free(FormReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FormReader, form_reader_free)

ValueForm form_of_term(FormReader *reader, const Term *term);

/* What an op does, and to which values. */
ValueForm form_of_op(FormReader *reader, OpId op);

/* Without conversions and adapters: `f(x)` for `f(x).map_err(g)`. */
const Term *term_unadapted(TermGraph *terms, const Term *term);
