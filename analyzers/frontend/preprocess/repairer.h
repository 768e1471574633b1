/* What the parts of the last pass share. It guesses at the macros whose definitions are not in the
 * tree from where they stand, and rewrites what the grammar lacks. No code that runs is left out.
 */
#pragma once

#include "analyzers/frontend/preprocess/nesting.h"

typedef struct {
    PpUnit *unit;
    const PpTokens *input;
    uint32_t *partners; /* for each bracket that opens, the one that closes it; or NONE */
    uint32_t at;
    PpTokens *output;
    Nesting nesting;         /* after `output` */
    guint statement;         /* where in `output` the open statement of the file's level starts */
    uint32_t macro_call_end; /* of the latest macro that stands as a statement outside functions */
    /* Each names a token that something is due ahead of. */
    uint32_t comma_at;
    uint32_t brace_at; /* to end the statements that are a macro's argument */
    uint32_t end_at;   /* a semicolon, or if `ends_head` a parenthesis */
    bool ends_head;
    GHashTable *name_makers; /* the PpWords of macros that have made the name of a function */
} Repairer;

static inline const PpToken *repair_token(const Repairer *r, uint32_t index)
{
    return pp_token(r->input, index);
}

/* The index after the parentheses that open at `index`; `index` if none do. */
static inline uint32_t repair_skip_parentheses(const Repairer *r, uint32_t index)
{
    bool opens = repair_token(r, index)->kind == '(' && r->partners[index] != NONE;
    return opens ? r->partners[index] + 1 : index;
}

/* Whether `PREFIX(name)(` or `PREFIX(name)[` starts at `index`, as against `BOOL (name)(`. */
bool repair_is_made_name(const Repairer *r, uint32_t index);

/* Writes the tokens before `end`. */
void repair_keep(Repairer *r, uint32_t end);

/* Writes a token that is not in the input. */
void repair_insert(Repairer *r, const char *text);

/* Each looks at the token at `r->at`. If it returns true, it has moved on. */
bool repair_statement(Repairer *r);   /* repair_statements.c */
bool repair_argument(Repairer *r);    /* repair_statements.c */
bool repair_old_style(Repairer *r);   /* repair_old_style.c */
bool repair_declaration(Repairer *r); /* repair_declarations.c */
