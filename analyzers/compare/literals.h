/* The single tests that a guard clause is made of, and when one implies another. */
#pragma once

#include "analyzers/compare/forms.h"

/* `left` stands in `relation` to `right + offset`. The relation is never a strict one, so that
 * `n > 16` and `17 <= n` are one literal. */
typedef struct {
    Form left, right; /* no `right` for a test against a number */
    int64_t offset;
    /* A hash of a comparison as it is written, or 0. It outlasts an edit to how its values are got,
     * and so is 0 where they are computed. */
    uint32_t written;
    /* Of a result: a hash of the patterns, lists and words that the call is given, or 0. */
    uint32_t pattern;
    uint8_t relation;  /* Relation; RELATION_ANY for "it fails", however that is told */
    uint8_t left_kind; /* TermKind */
    bool is_result;    /* `left` is a call, and this tests how it went */
} ClauseLiteral;

/* A literal, with what is known of its values in their own function. */
typedef struct {
    ClauseLiteral literal;
    ValueForm subject;
    OpId call; /* of a result */
} FoundLiteral;

/* `right` is NULL for "it fails". */
FoundLiteral literal_read(TermGraph *terms, FormReader *forms, const Term *left, Relation relation,
                          const Term *right);

/* How alike two values must be to count as one. */
typedef enum {
    LIKENESS_SPELLED,
    LIKENESS_AGREES, /* see forms_agree() */
    LIKENESS_OUTLINE,
} Likeness;

bool literal_implies(const ClauseLiteral *a, const ClauseLiteral *b, Likeness likeness);

/* How many of their two sides are the same value. */
unsigned literals_shared_sides(const ClauseLiteral *a, const ClauseLiteral *b);
