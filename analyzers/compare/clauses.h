/* A function's checks, in a form that can be compared with those of another version of it.
 *
 * Each is a guard clause: some literals that together turn a value away. `if (a || b) return;` is
 * two clauses, and `if (a && b) return;` is one. */
#pragma once

#include "analyzers/compare/literals.h"
#include "analyzers/compare/rejections.h"
#include "analyzers/dataflow/flows.h"

#define MAX_LITERALS 6

/* Plain data, which can be stored. */
typedef struct {
    /* The first is the test itself. Those past `required` only say under what it stands. */
    ClauseLiteral literals[MAX_LITERALS];
    uint8_t required, count;
    uint8_t kind;    /* RejectionKind */
    bool validates;  /* it tests a call that is made for that alone */
    bool is_helpers; /* it stands in a function that `op` calls */
    ValueForm subject;
    uint32_t line;
    uint32_t offset; /* NONE for an attribute */

    /* These mean something only in the program that it was read from. */
    OpId op;
    OpId call;      /* whose result it tests, or NONE */
    BlockId head;   /* where its condition starts */
    BlockId onward; /* where code runs once it has passed; NONE for right after `op` */
} GuardClause;

/* An op that does work with some values, or a return that tells of no failure. */
typedef struct {
    Form form;
    VariableSet variables;
    OpId op;
    bool is_return;
} ClauseUse;

typedef struct {
    GArray *clauses; /* of GuardClause */
    GArray *uses;    /* of ClauseUse */
    GArray *roots;   /* of Form: see ValueForm.root */
} FunctionClauses;

/* Reads each function once. For one thread at a time; `flows` must outlive it. */
typedef struct ClauseReader ClauseReader;

ClauseReader *clause_reader_new(const Flows *flows);
void clause_reader_free(ClauseReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClauseReader, clause_reader_free)

/* Borrowed. Empty for a function with no body. */
const FunctionClauses *clauses_of(ClauseReader *reader, FunctionId function);

/* The GuardClauses of the helpers that a function calls, in terms of its own values: of all of
 * them, or of those that only validate. The caller frees the array. */
GArray *clauses_of_helpers(ClauseReader *reader, FunctionId function, bool only_validators);

/* Whether `op` runs only once a clause of `function` has passed. */
bool clause_guards(ClauseReader *reader, FunctionId function, const GuardClause *clause, OpId op);

/* Whether any branch of `function`, of however many ways, examines the result of `call`. */
bool clauses_branch_on(ClauseReader *reader, FunctionId function, OpId call);

/* What the ops within `span` of a function do, and to which values. */
ValueForm clauses_form_of_span(ClauseReader *reader, FunctionId function, Span span);
ValueForm clauses_form_of_op(ClauseReader *reader, FunctionId function, OpId op);

/* Whether `now` turns away all that `then` did. */
bool clause_covers(const GuardClause *now, const GuardClause *then, Likeness likeness);
