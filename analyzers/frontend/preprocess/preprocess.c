#include "analyzers/frontend/preprocess/preprocess.h"

#include "analyzers/frontend/preprocess/unit.h"

#define MAX_TOKENS 4000000 /* more would not parse within the limit on memory */

/* Where one token stands in the parsed text. */
typedef struct {
    uint32_t start;
    uint32_t made_before; /* how many of the tokens before it come from macros' bodies */
} PrintedToken;

struct Preprocessed {
    PpUnit unit;
    GString *text;
    PrintedToken *printed; /* one for each token, and one for the end */
};

static void wrap(PpUnit *unit)
{
    static const char *const OPENING[] = {"(", "int", "[", "]", ")", "{"};
    g_autoptr(PpTokens) input = unit->tokens;
    unit->tokens = pp_tokens_new(input->len + G_N_ELEMENTS(OPENING) + 2);
    for (guint i = 0; i < G_N_ELEMENTS(OPENING); i++) {
        PpToken token = pp_make_token(unit, OPENING[i], &(PpToken){0});
        pp_append(unit->tokens, &token);
    }
    for (guint i = 0; i < input->len; i++) {
        pp_append(unit->tokens, pp_token(input, i));
    }
    for (guint i = 0; i < 2; i++) {
        PpToken token = pp_make_token(unit, i ? ";" : "}", &(PpToken){.offset = unit->length - 1});
        pp_append(unit->tokens, &token);
    }
}

/* A file that is included between the braces of a table is read between braces. */
static void wrap_if_entries(PpUnit *unit)
{
    PpTokens *tokens = unit->tokens;
    int depth = 0;
    bool has_comma = false;
    for (guint i = 0; i < tokens->len; i++) {
        const PpToken *token = pp_token(tokens, i);
        bool declares = depth == 0 && (pp_keyword(token) == KEY_QUALIFIER || token->kind == ':');
        if (token->kind == ';' || declares) {
            return;
        }
        depth += pp_bracket(token);
        has_comma |= depth == 0 && token->kind == ',';
    }
    if (has_comma) {
        wrap(unit);
    }
}

static const char *directive_text(const PpToken *token)
{
    if (token->kind == PP_IF) {
        return token->flags & PP_DEAD ? "\n#if 0\n" : "\n#if X\n";
    }
    if (token->kind == PP_ENDIF) {
        return "\n#endif\n";
    }
    if (token->flags & PP_LAST_ARM) {
        return "\n#else\n";
    }
    return token->flags & PP_DEAD ? "\n#elif 0\n" : "\n#elif X\n";
}

/* Tokens that touch in the file touch here too, so that names and types are spelled as written. */
static void print(Preprocessed *self)
{
    const PpTokens *tokens = self->unit.tokens;
    size_t size = 0;
    for (guint i = 0; i < tokens->len; i++) {
        const PpToken *token = pp_token(tokens, i);
        size += 1 + token->length + (pp_is_directive(token) ? strlen(directive_text(token)) : 0);
    }
    self->text = g_string_set_size(g_string_sized_new(size), size);
    char *const start = self->text->str;
    char *end = start;
    self->printed = g_new(PrintedToken, tokens->len + 1);
    const char *last_end = NULL;
    uint32_t made = 0;
    for (guint i = 0; i < tokens->len; i++) {
        const PpToken *token = pp_token(tokens, i);
        if (token->text != last_end) {
            *end++ = token->flags & PP_STARTS_LINE ? '\n' : ' ';
        }
        self->printed[i] = (PrintedToken){(uint32_t)(end - start), made};
        if (pp_is_directive(token)) {
            end = g_stpcpy(end, directive_text(token));
        }
        for (uint32_t j = 0; j < token->length; j++) {
            *end++ = token->text[j];
        }
        last_end = token->text + token->length;
        made += (token->flags & PP_FROM_BODY) != 0;
    }
    g_string_truncate(self->text, end - start);
    self->printed[tokens->len] = (PrintedToken){(uint32_t)self->text->len, made};
}

Preprocessed *preprocess(const char *text, size_t length, const char *imported, bool is_cpp,
                         Builder *builder)
{
    g_autoptr(Preprocessed) self = g_new0(Preprocessed, 1);
    PpUnit *unit = &self->unit;
    pp_unit_init(unit, text, length, is_cpp, builder);
    g_autoptr(PpTokens) definitions =
        imported ? pp_read(unit, imported, MAX_TOKENS) : pp_tokens_new(0);
    unit->tokens = definitions ? pp_read(unit, text, MAX_TOKENS) : NULL;
    if (!unit->tokens) {
        return NULL;
    }
    pp_expand(unit, definitions);
    wrap_if_entries(unit);
    pp_place_conditionals(unit);
    pp_repair(unit);
    print(self);
    return g_steal_pointer(&self);
}

void preprocessed_free(Preprocessed *preprocessed)
{
    if (preprocessed->text) {
        g_string_free(preprocessed->text, true);
    }
    pp_unit_clear(&preprocessed->unit);
    g_free(preprocessed->printed);
    g_free(preprocessed);
}

const GString *preprocessed_text(const Preprocessed *preprocessed)
{
    return preprocessed->text;
}

const GArray *preprocessed_regions(const Preprocessed *preprocessed)
{
    return preprocessed->unit.regions;
}

uint32_t preprocessed_first_code(const Preprocessed *preprocessed)
{
    return preprocessed->unit.first_code;
}

/* The last token that starts at or before `offset`; else the first. */
static uint32_t token_at(const Preprocessed *self, uint32_t offset)
{
    uint32_t low = 0;
    for (uint32_t count = self->unit.tokens->len; count > 1;) {
        uint32_t half = count / 2;
        low += self->printed[low + half].start <= offset ? half : 0;
        count -= half;
    }
    return low;
}

static Span use_around(const PpUnit *unit, const PpToken *token)
{
    return token->expansion ? g_array_index(unit->uses, MacroUse, token->expansion).span
                            : pp_span(unit, token);
}

static Span locate(const void *preprocessed, Span span, bool *in_macro)
{
    const Preprocessed *self = preprocessed;
    const PpUnit *unit = &self->unit;
    uint32_t first = token_at(self, span.start);
    uint32_t last = token_at(self, MAX(span.end, span.start + 1) - 1);
    bool is_made = unit->tokens->len > 0 &&
                   self->printed[last + 1].made_before > self->printed[first].made_before;
    Span (*place)(const PpUnit *, const PpToken *) = is_made ? use_around : pp_span;
    Span from = place(unit, pp_token(unit->tokens, first));
    Span to = place(unit, pp_token(unit->tokens, last));
    *in_macro = is_made && from.start == to.start;
    return (Span){MIN(from.start, to.start), MAX(from.end, to.end)};
}

void preprocessed_finish(const Preprocessed *preprocessed)
{
    const PpUnit *unit = &preprocessed->unit;
    builder_relocate(unit->builder, locate, preprocessed);
    for (guint i = 0; i < unit->macros->len; i++) {
        builder_define(unit->builder, g_array_index(unit->macros, Definition, i));
    }
    for (guint i = 0; i < unit->includes->len; i++) {
        Import include = g_array_index(unit->includes, Import, i);
        builder_import(unit->builder, 0, include.path, include.offset);
    }
    for (guint i = 0; i < unit->regions->len; i++) {
        Region region = g_array_index(unit->regions, Region, i);
        builder_region(unit->builder, region.kind, region.name, region.span);
    }
}

bool preprocessed_is_dead(const Preprocessed *preprocessed, uint32_t offset)
{
    const PpTokens *tokens = preprocessed->unit.tokens;
    uint32_t at = token_at(preprocessed, offset);
    while (pp_is_directive(pp_token(tokens, at))) {
        at++;
    }
    return pp_token(tokens, at)->flags & PP_DEAD;
}
