/* What the two halves of macro expansion share: expand.c replaces a use by a body, and
 * macro_choice.c says whether to, and by which. */
#pragma once

#include "analyzers/frontend/preprocess/macro.h"
#include "analyzers/frontend/preprocess/nesting.h"

typedef struct {
    PpUnit *unit;
    const PpTokens *input;
    size_t next;       /* in `input` */
    PpTokens *pending; /* tokens that expansions have put ahead of that, the nearest last */
    PpTokens *output;
    Nesting nesting; /* after `output` */
    GArray
        *open_arms;  /* of bool, for each arm of an #if so far; 0 is the file, and 1 its headers */
    int64_t *budget; /* bytes that may still be read or written */
    int forced;      /* above 0, every macro is expanded: how many levels deep that is */
} Expander;

/* A macro's name at position 0 of what is to be read, and the arguments after it. */
typedef struct {
    const PpWord *name;
    GArray *arguments; /* of Range, in positions; empty without parentheses */
    uint32_t end;      /* the position after the `)`; 1 without one */
} Invocation;

/* The token at `position` of what is to be read. It lasts until the next is taken. */
static inline const PpToken *expander_peek(const Expander *expander, size_t position)
{
    size_t pending = expander->pending->len;
    return position < pending ? pp_token(expander->pending, pending - 1 - position)
                              : pp_token(expander->input, expander->next + position - pending);
}

/* The definition to expand, or NULL to leave the use as it is written. */
const Macro *macro_choose(const Expander *expander, const Invocation *use);
