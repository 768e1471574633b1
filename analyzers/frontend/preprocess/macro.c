#include "analyzers/frontend/preprocess/macro.h"

#define MAX_PARAMETERS 256
#define MAX_NESTED 32 /* macros that name each other */
#define MAX_SIZE 1000000

/* What a macro has by naming one that has it. */
#define INHERITED (SHAPE_JUMPS | SHAPE_COMPUTES | SHAPE_NOTABLE)

Macro *macro_new(PpUnit *unit, const PpToken *directive)
{
    PpToken name = pp_lex_in_line(&(PpLexer){directive->text});
    pp_intern(unit, &name);
    if (!pp_is_name(&name)) {
        return NULL;
    }
    Macro *macro = g_new0(Macro, 1);
    g_ptr_array_add(unit->blocks, macro);
    macro->name = name.word;
    macro->text = name.text + name.length;
    macro->takes_arguments = *macro->text == '(';
    return macro;
}

static void read_parameters(PpUnit *unit, Macro *macro, PpLexer *lexer, GPtrArray *parameters)
{
    bool follows_name = false;
    for (PpToken token; (token = pp_lex_in_line(lexer)).kind != PP_END && token.kind != ')';) {
        macro->is_variadic |= token.kind == PP_ELLIPSIS;
        if (token.kind == PP_ELLIPSIS && !follows_name) {
            token = pp_make_token(unit, "__VA_ARGS__", &token);
        }
        pp_intern(unit, &token);
        follows_name = token.word;
        if (token.word && parameters->len < MAX_PARAMETERS) {
            g_ptr_array_add(parameters, token.word);
        }
    }
    macro->parameter_count = parameters->len;
}

static void read_definition(PpUnit *unit, Macro *macro)
{
    PpLexer lexer = {macro->text};
    g_autoptr(GPtrArray) parameters = g_ptr_array_new();
    if (macro->takes_arguments) {
        read_parameters(unit, macro, &lexer, parameters);
    }
    g_autoptr(PpTokens) body = pp_tokens_new(8);
    bool used[MAX_PARAMETERS] = {false};
    for (PpToken token; (token = pp_lex_in_line(&lexer)).kind != PP_END;) {
        pp_intern(unit, &token);
        guint position = 0;
        if (token.word && g_ptr_array_find(parameters, token.word, &position)) {
            token.expansion = position + 1;
            used[position] = true;
        }
        token.flags = PP_FROM_BODY;
        pp_append(body, &token);
    }
    macro->shape |= memchr(used, false, parameters->len) ? SHAPE_DROPS : 0;
    macro->length = body->len;
    macro->body = g_steal_pointer(&body->at);
    g_ptr_array_add(unit->blocks, (void *)macro->body);
}

static bool can_start_value(const PpToken *token)
{
    if (token->kind == PP_WORD) {
        return pp_is_name(token) ||
               (pp_keyword(token) == KEY_OTHER &&
                !pp_spells_any(token,
                               PP_TEXTS("namespace", "template", "using", "noexcept", "operator")));
    }
    return token->kind == PP_NUMBER || token->kind == PP_STRING || token->kind == PP_STEP ||
           token->kind == PP_SCOPE || pp_is_any(token, "(-+~!*&#");
}

static bool can_end_value(const PpToken *token)
{
    return token->kind == PP_NUMBER || token->kind == PP_STRING || token->kind == PP_STEP ||
           pp_is_name(token) || pp_keyword(token) == KEY_OTHER || pp_is_any(token, ")]>");
}

static uint16_t shape_of_brackets(const Macro *macro)
{
    const PpToken *first = macro->body;
    if (macro->length == 0) {
        return SHAPE_NO_VALUE | SHAPE_STATEMENT;
    }
    const PpToken *last = first + macro->length - 1;
    uint16_t shape = can_start_value(first) && can_end_value(last) ? 0 : SHAPE_NO_VALUE;
    shape |= pp_starts_statement(first) || first->kind == '{' ? SHAPE_STATEMENT : 0;
    int depth = 0;
    for (const PpToken *token = first; token <= last && depth >= 0; token++) {
        bool declares = token > first && token->word && token[-1].word && pp_is_name(token - 1);
        shape |= depth == 0 && (pp_is_any(token, ",;{") || declares) ? SHAPE_NO_VALUE : 0;
        depth += pp_bracket(token);
    }
    if (depth != 0 || pp_keyword(first) == KEY_LABEL) {
        shape |= SHAPE_NO_VALUE | SHAPE_UNFINISHED;
    }
    bool wraps = pp_spells_any(first, PP_TEXTS("namespace", "inline", "extern"))
                     ? depth > 0
                     : first->kind == '}' && last->kind == '}';
    return shape | (wraps && !macro->takes_arguments ? SHAPE_NAMESPACE : 0);
}

/* A `break` in a macro's own loop or switch does not leave it. */
static uint8_t shape_of_words(const Macro *macro)
{
    uint8_t shape = 0;
    bool has_loop = false;
    for (uint32_t i = 0; i < macro->length; i++) {
        const PpToken *token = &macro->body[i];
        bool calls = pp_is_name(token) && !token->word->macros && !token->word->looks_like_macro &&
                     i + 1 < macro->length && token[1].kind == '(';
        if (calls || token->kind == PP_ARROW || token->kind == PP_STEP || pp_is_any(token, ".[=")) {
            shape |= SHAPE_COMPUTES;
        }
        has_loop |= pp_spells_any(token, PP_TEXTS("do", "for", "while", "switch"));
        if (pp_keyword(token) == KEY_JUMP &&
            !(has_loop && pp_spells_any(token, PP_TEXTS("break", "continue")))) {
            shape |= SHAPE_JUMPS;
        }
        shape |= token->word && token->word->is_notable && !token->expansion ? SHAPE_NOTABLE : 0;
    }
    return shape;
}

static void examine(PpUnit *unit, Macro *macro, int depth)
{
    if (macro->shape & SHAPE_KNOWN) {
        return;
    }
    macro->shape = SHAPE_KNOWN;
    read_definition(unit, macro);
    macro->shape |= shape_of_brackets(macro) | shape_of_words(macro);
    uint32_t size = macro->length;
    for (uint32_t i = 0; i < macro->length && depth < MAX_NESTED; i++) {
        const PpToken *token = &macro->body[i];
        Macro *inner = token->word && !token->expansion ? token->word->macros : NULL;
        if (inner && !token->word->is_kept) {
            examine(unit, inner, depth + 1);
            macro->shape |= inner->shape & (i ? INHERITED : ~SHAPE_DROPS);
            bool stays = !inner->takes_arguments && inner->shape == SHAPE_KNOWN;
            size = MIN(size + (stays ? 0 : inner->size), MAX_SIZE);
        }
    }
    macro->size = size;
}

void macro_examine(PpUnit *unit, Macro *macro)
{
    examine(unit, macro, 0);
}

bool macro_equal(const Macro *a, const Macro *b)
{
    bool equal = a->length == b->length && a->parameter_count == b->parameter_count;
    for (uint32_t i = 0; equal && i < a->length; i++) {
        const PpToken *left = &a->body[i];
        const PpToken *right = &b->body[i];
        equal = left->expansion == right->expansion &&
                (left->expansion || (left->length == right->length &&
                                     memcmp(left->text, right->text, left->length) == 0));
    }
    return equal;
}
