/* One file on its way through the passes of preprocess.h. Each pass replaces `tokens`. */
#pragma once

#include "analyzers/frontend/preprocess/token_list.h"
#include "analyzers/ir/builder.h"

typedef enum {
    KEY_NONE,
    KEY_QUALIFIER, /* const, static, typedef */
    KEY_BUILTIN,   /* int */
    KEY_TAG,       /* struct */
    KEY_ATTRIBUTE, /* says nothing that the analysis uses: __cdecl, __attribute__ */
    KEY_TYPEOF,
    KEY_CONTROL, /* has a head in parentheses, and a body: if */
    KEY_BODY,    /* has only a body: else */
    KEY_JUMP,    /* return */
    KEY_LABEL,   /* case, public */
    KEY_OTHER,
} Keyword;

/* All that is known of one name. */
typedef struct PpWord {
    const char *text;
    uint32_t length;
    uint8_t keyword; /* Keyword */
    bool looks_like_macro;
    bool is_kept;         /* a rule knows it, or it is also a function: it should keep its name */
    bool is_notable;      /* a source, a sink, or named by a rule of the project */
    struct Macro *macros; /* the definitions in force, the latest first */
} PpWord;

/* One expansion. A token's `expansion` is the one whose body it comes from; for a token of the
 * file, the outermost that it is an argument of; else 0. */
typedef struct {
    const PpWord *name; /* NULL for the entry that a macro's arguments in the file share */
    uint32_t parent;    /* the expansion that its name comes from */
    Span span;          /* of the outermost use, in the file */
} MacroUse;

typedef struct {
    const char *text;
    uint32_t length;
    bool is_cpp;
    Builder *builder; /* for its names */
    PpTokens *tokens;
    GArray *uses;     /* of MacroUse */
    GArray *regions;  /* of Region, with the file's offsets; comments are in order */
    GArray *macros;   /* of Definition */
    GArray *includes; /* of Import */
    GHashTable *words;
    GStringChunk *texts; /* of tokens that stand in no text */
    GPtrArray *blocks;   /* freed with the unit */
    uint32_t first_code; /* the offset of the first thing that is no comment */
} PpUnit;

void pp_unit_init(PpUnit *unit, const char *text, size_t length, bool is_cpp, Builder *builder);
void pp_unit_clear(PpUnit *unit);

/* Gives a PP_WORD its `word`. */
void pp_intern(PpUnit *unit, PpToken *token);

/* The first token of `text`, which is copied, to stand where `beside` does. */
PpToken pp_make_token(PpUnit *unit, const char *text, const PpToken *beside);

/* Where a token stands in the file: for one of a macro's body, where the macro is used. */
Span pp_span(const PpUnit *unit, const PpToken *token);

void pp_add_region(PpUnit *unit, RegionKind kind, StringId name, Span span);

static inline Keyword pp_keyword(const PpToken *token)
{
    return token->word ? token->word->keyword : KEY_NONE;
}

/* A word that is no keyword. */
static inline bool pp_is_name(const PpToken *token)
{
    return token->word && token->word->keyword == KEY_NONE;
}

static inline bool pp_starts_statement(const PpToken *token)
{
    return pp_keyword(token) >= KEY_CONTROL && pp_keyword(token) <= KEY_LABEL;
}

static inline bool pp_is_macro_name(const PpToken *token)
{
    return pp_is_name(token) && token->word->looks_like_macro;
}

/* The passes, in order. */

/* directives.c: lexes `text`. Directives become single tokens, and records of the IR if `text` is
 * the file's own. NULL if there are more than `most` tokens. */
PpTokens *pp_read(PpUnit *unit, const char *text, size_t most);

/* expand.c: `imported` is what pp_read() made of the definitions from headers. */
void pp_expand(PpUnit *unit, const PpTokens *imported);

/* conditionals.c */
void pp_place_conditionals(PpUnit *unit);

/* repair.c */
void pp_repair(PpUnit *unit);
