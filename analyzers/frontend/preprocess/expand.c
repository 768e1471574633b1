/* The second pass: replaces uses of macros by their bodies.
 *
 * Arguments are substituted as written and expanded when they are read again, so that each macro is
 * judged where it finally stands. A token remembers the expansions that made it, and is not
 * expanded by one of those again. */
#include "analyzers/frontend/preprocess/expander.h"

#define MAX_DEPTH 200     /* of expansions inside each other */
#define MAX_FORCED 16     /* of arguments that are expanded in order to be pasted */
#define MAX_MADE_TEXT 256 /* bytes of a pasted or quoted token */

/* Expansion may read and write so many bytes, and so many more for each byte of the file. */
#define BASE_BUDGET ((int64_t)512 << 10)
#define BUDGET_PER_BYTE 16
#define MAX_GROWTH ((int64_t)2 << 20) /* beyond the file's size: more might not parse in time */

enum {
    ARM_FILE,
    ARM_HEADERS,
};

/* An #if that has not ended. */
typedef struct {
    uint32_t outer_arm;
    Nesting before;
    Nesting after; /* its first arm that may be compiled */
    bool has_after;
    bool is_dead; /* the current arm */
} EnteredGroup;

static void expand_next(Expander *expander);

static void skip(Expander *expander, size_t count)
{
    size_t pending = MIN(count, expander->pending->len);
    expander->pending->len -= pending;
    expander->next += count - pending;
}

static const MacroUse *use_at(const Expander *expander, uint32_t index)
{
    return &g_array_index(expander->unit->uses, MacroUse, index);
}

static bool is_made_by_itself(const Expander *expander, const PpToken *name)
{
    uint32_t index = name->expansion;
    while (index && use_at(expander, index)->name != name->word) {
        index = use_at(expander, index)->parent;
    }
    return index != 0;
}

/* Leaves `use` without arguments if they never end, or have a directive among them. */
static void find_arguments(const Expander *expander, Invocation *use)
{
    uint32_t start = 2;
    int depth = 0;
    for (uint32_t at = 1; expander_peek(expander, 1)->kind == '('; at++) {
        const PpToken *token = expander_peek(expander, at);
        if (token->kind == PP_END || pp_is_directive(token) || --*expander->budget < 0) {
            g_array_set_size(use->arguments, 0);
            return;
        }
        depth += (token->kind == '(') - (token->kind == ')');
        if (depth == 0 || (depth == 1 && token->kind == ',')) {
            g_array_append_vals(use->arguments, &(Range){start, at - start}, 1);
            start = at + 1;
        }
        if (depth == 0) {
            use->end = at + 1;
            return;
        }
    }
}

/* ---- Substitution ---- */

typedef struct {
    Expander *expander;
    const Invocation *use;
    const Macro *macro;
    PpToken origin;     /* what the body's tokens take their place from */
    uint32_t outermost; /* the MacroUse for arguments that stand in the file */
    PpTokens *result;
} Substitution;

static Range argument_of(const Substitution *self, const PpToken *parameter)
{
    const GArray *arguments = self->use->arguments;
    if (parameter->expansion > arguments->len) {
        return (Range){0};
    }
    Range argument = g_array_index(arguments, Range, parameter->expansion - 1);
    if (self->macro->is_variadic && parameter->expansion == self->macro->parameter_count) {
        argument.count = self->use->end - 1 - argument.first;
    }
    return argument;
}

static void add(Substitution *self, PpToken token)
{
    *self->expander->budget -= token.length + 1;
    pp_append(self->result, &token);
}

static void add_argument(Substitution *self, Range argument)
{
    for (uint32_t i = 0; i<argument.count && * self->expander->budget> 0; i++) {
        PpToken token = *expander_peek(self->expander, argument.first + i);
        token.flags |= PP_SUBSTITUTED;
        token.expansion = token.expansion ? token.expansion : self->outermost;
        add(self, token);
    }
}

/* An operand of # or ##. If an outer macro handed it on, a compiler has expanded it by now. */
static void add_operand(Substitution *self, Range argument)
{
    const Expander *outer = self->expander;
    guint start = self->result->len;
    add_argument(self, argument);
    if (!argument.count || !(expander_peek(outer, argument.first)->flags & PP_SUBSTITUTED) ||
        outer->forced == MAX_FORCED) {
        return;
    }
    g_autoptr(PpTokens) input = pp_tokens_new(argument.count);
    g_autoptr(PpTokens) pending = pp_tokens_new(0);
    for (guint i = start; i < self->result->len; i++) {
        pp_append(input, pp_token(self->result, i));
    }
    self->result->len = start;
    Expander inner = {outer->unit,      input,         0,
                      pending,          self->result,  NESTING_START,
                      outer->open_arms, outer->budget, outer->forced + 1};
    while (expander_peek(&inner, 0)->kind != PP_END) {
        expand_next(&inner);
    }
}

static void add_quoted(Substitution *self, Range argument)
{
    g_autoptr(GString) text = g_string_new("\"");
    for (uint32_t i = 0; i < argument.count; i++) {
        const PpToken *token = expander_peek(self->expander, argument.first + i);
        if (text->len + token->length > MAX_MADE_TEXT) {
            break;
        }
        g_string_append_len(text, token->text, token->length);
    }
    g_strdelimit(text->str + 1, "\"\\\n", ' ');
    add(self,
        pp_make_token(self->expander->unit, g_string_append_c(text, '"')->str, &self->origin));
}

/* Joins the token at `index` to the one before it, if that makes one token. */
static void paste(Substitution *self, guint index)
{
    PpToken *left = &self->result->at[index - 1];
    const PpToken *right = left + 1;
    char text[MAX_MADE_TEXT];
    if (left->length + right->length >= sizeof text) {
        return;
    }
    g_snprintf(text, sizeof text, "%.*s%.*s", (int)left->length, left->text, (int)right->length,
               right->text);
    PpToken joined = pp_make_token(self->expander->unit, text, &self->origin);
    if (joined.length == strlen(text) && joined.kind != PP_COMMENT) {
        *left = joined;
        memmove(left + 1, right + 1, (--self->result->len - index) * sizeof *left);
    }
}

/* `token` starts `__VA_OPT__(`. Returns its `)`, or the last token. */
static const PpToken *end_of_option(const PpToken *token, const PpToken *end)
{
    int depth = 0;
    do {
        token++;
        depth += pp_bracket(token);
    } while (depth > 0 && token + 1 < end);
    return token;
}

static void add_body_token(Substitution *self, const PpToken *token, bool is_pasted)
{
    if (token->expansion) {
        (is_pasted ? add_operand : add_argument)(self, argument_of(self, token));
        return;
    }
    PpToken copy = *token;
    copy.expansion = self->origin.expansion;
    copy.flags = self->origin.flags;
    copy.depth = self->origin.depth;
    add(self, copy);
}

static void substitute(Substitution *self, const PpToken *token, const PpToken *end, bool in_option)
{
    const Macro *macro = self->macro;
    guint operand_start = self->result->len;
    for (bool joins = false; token<end && * self->expander->budget> 0; token++) {
        guint start = self->result->len;
        bool has_next = token + 1 < end;
        if (token->kind == PP_PASTE) {
            joins = true;
            continue;
        }
        if (token->kind == '#' && has_next && token[1].expansion) {
            add_quoted(self, argument_of(self, ++token));
        } else if (macro->is_variadic && has_next && !in_option && pp_spells(token, "__VA_OPT__")) {
            const PpToken *closing = end_of_option(token, end);
            if (argument_of(self, &(PpToken){.expansion = macro->parameter_count}).count > 0) {
                substitute(self, token + 2, closing, true);
            }
            token = closing;
        } else if (joins && token->expansion && pp_last(self->result)->kind == ',') {
            /* `, ## __VA_ARGS__` loses its comma if there are none. */
            add_argument(self, argument_of(self, token));
            self->result->len -= self->result->len == start;
            joins = false;
        } else {
            add_body_token(self, token, joins || (has_next && token[1].kind == PP_PASTE));
        }
        if (joins && start > operand_start && self->result->len > start) {
            paste(self, start);
        }
        operand_start = joins ? operand_start : start;
        joins = false;
    }
}

/* ---- One use ---- */

static uint32_t add_use(PpUnit *unit, MacroUse use)
{
    g_array_append_val(unit->uses, use);
    return unit->uses->len - 1;
}

/* The text in the file that the tokens before `end` stand for. */
static Span span_of_use(const Expander *expander, uint32_t end)
{
    const PpToken *first = expander_peek(expander, 0);
    const PpToken *last = expander_peek(expander, end - 1);
    Span from = pp_span(expander->unit, first);
    Span to = pp_span(expander->unit, last);
    return (Span){MIN(from.start, to.start), MAX(from.end, to.end)};
}

/* False past a limit, and then nothing has changed. */
static bool replace(Expander *expander, const Invocation *use, const Macro *macro)
{
    PpUnit *unit = expander->unit;
    uint32_t end = macro->takes_arguments ? use->end : 1;
    PpToken name = *expander_peek(expander, 0);
    Span span = span_of_use(expander, end);
    g_autoptr(PpTokens) result = pp_tokens_new(macro->length + end);
    Substitution self = {expander, use, macro, name, add_use(unit, (MacroUse){.span = span}),
                         result};
    self.origin.expansion = add_use(unit, (MacroUse){name.word, name.expansion, span});
    self.origin.flags = (name.flags & PP_DEAD) | PP_FROM_BODY;
    self.origin.depth = MAX(name.depth, expander_peek(expander, end - 1)->depth) + 1;
    /* Finding ids hold the names of namespaces, so these stay as the file shows them. */
    if (!(macro->shape & SHAPE_NAMESPACE) || nesting_top(&expander->nesting)->kind != NEST_FILE) {
        substitute(&self, macro->body, macro->body + macro->length, false);
    }
    *expander->budget -= 4;
    if (*expander->budget <= 0 || self.origin.depth > MAX_DEPTH) {
        return false;
    }
    if (!(name.flags & PP_FROM_BODY)) {
        pp_add_region(unit, REGION_MACRO, builder_name_sized(unit->builder, name.text, name.length),
                      span);
    }
    skip(expander, end);
    for (guint i = result->len; i-- > 0;) {
        PpToken token = *pp_token(result, i);
        token.flags = (token.flags & ~PP_STARTS_LINE) | (i ? 0 : name.flags & PP_STARTS_LINE);
        pp_append(expander->pending, &token);
    }
    return true;
}

static void mark_unexpanded(Expander *expander)
{
    PpUnit *unit = expander->unit;
    Span span = span_of_use(expander, 1);
    const GArray *regions = unit->regions;
    const Region *last = regions->len ? &g_array_index(regions, Region, regions->len - 1) : NULL;
    if (!last || last->kind != REGION_ERROR || last->span.start != span.start) {
        pp_add_region(unit, REGION_ERROR, 0, span);
    }
}

static bool try_to_expand(Expander *expander, const PpToken *name)
{
    if (*expander->budget <= 0) {
        mark_unexpanded(expander);
        return false;
    }
    if (is_made_by_itself(expander, name)) {
        return false;
    }
    g_autoptr(GArray) arguments = g_array_new(false, false, sizeof(Range));
    Invocation use = {name->word, arguments, 1};
    find_arguments(expander, &use);
    const Macro *macro = macro_choose(expander, &use);
    if (macro && !replace(expander, &use, macro)) {
        mark_unexpanded(expander);
        return false;
    }
    return macro != NULL;
}

static void expand_next(Expander *expander)
{
    const PpToken *token = expander_peek(expander, 0);
    if (!token->word || !token->word->macros || !try_to_expand(expander, token)) {
        nesting_step(&expander->nesting, token);
        pp_append(expander->output, token);
        skip(expander, 1);
    }
}

/* ---- The file ---- */

static void define(PpUnit *unit, const PpToken *directive, uint32_t arm)
{
    Macro *macro = macro_new(unit, directive);
    if (macro && directive->kind == PP_UNDEFINE) {
        macro->name->macros = NULL;
    } else if (macro) {
        macro->arm = arm;
        macro->next = macro->name->macros;
        macro->name->macros = macro;
    }
}

/* Returns the arm that the code after `directive` is in. */
static uint32_t follow_conditional(Expander *expander, GArray *groups, const PpToken *directive,
                                   uint32_t arm)
{
    if (directive->kind == PP_IF) {
        g_array_append_vals(groups, &(EnteredGroup){arm, expander->nesting, .is_dead = true}, 1);
    } else {
        g_array_index(expander->open_arms, bool, arm) = false;
    }
    EnteredGroup *group = &g_array_index(groups, EnteredGroup, groups->len - 1);
    if (!group->is_dead && !group->has_after) {
        group->after = expander->nesting;
        group->has_after = true;
    }
    if (directive->kind == PP_ENDIF) {
        expander->nesting = group->has_after ? group->after : group->before;
        groups->len--;
        return group->outer_arm;
    }
    group->is_dead = directive->flags & PP_DEAD;
    expander->nesting = group->before;
    g_array_append_vals(expander->open_arms, &(bool){true}, 1);
    return expander->open_arms->len - 1;
}

/* Outside directives, the text from the headers names what is kept, and with a `!` what is notable.
 */
static void import(PpUnit *unit, const PpTokens *imported)
{
    for (guint i = 0; i < imported->len; i++) {
        const PpToken *token = pp_token(imported, i);
        if (token->kind == PP_DEFINE) {
            define(unit, token, ARM_HEADERS);
        } else if (token->word) {
            token->word->is_kept = true;
            token->word->is_notable |= pp_token(imported, i + 1)->kind == '!';
        }
    }
}

/* A function that the file defines keeps its name, whatever macro has it in another build. */
static void keep_own_functions(const PpTokens *tokens)
{
    for (guint i = 1; i < tokens->len; i++) {
        if (pp_token(tokens, i)->kind != '{' || pp_token(tokens, i - 1)->kind != ')') {
            continue;
        }
        size_t at = i - 1;
        for (int depth = -1; depth < 0 && at > 0 && !pp_is_any(pp_token(tokens, at), ";{}");) {
            depth += pp_bracket(pp_token(tokens, --at));
        }
        const PpToken *name = pp_token(tokens, at - 1);
        const PpToken *before = pp_token(tokens, at - 2);
        bool has_type = before->kind == '*' || pp_keyword(before) == KEY_BUILTIN ||
                        (pp_is_name(before) &&
                         (!before->word->looks_like_macro || pp_token(tokens, at - 3)->word));
        if (pp_is_name(name) && !name->word->looks_like_macro && has_type) {
            name->word->is_kept = true;
        }
    }
}

void pp_expand(PpUnit *unit, const PpTokens *imported)
{
    g_autoptr(PpTokens) input = unit->tokens;
    g_autoptr(PpTokens) pending = pp_tokens_new(0);
    g_autoptr(GArray) open_arms = g_array_new(false, false, sizeof(bool));
    g_autoptr(GArray) groups = g_array_new(false, false, sizeof(EnteredGroup));
    g_array_append_vals(open_arms, (bool[]){[ARM_FILE] = true, [ARM_HEADERS] = false}, 2);
    unit->tokens = pp_tokens_new(input->len + input->len / 2);
    int64_t budget =
        MIN(BASE_BUDGET + (int64_t)BUDGET_PER_BYTE * unit->length, MAX_GROWTH + unit->length);
    Expander expander = {unit, input, 0, pending, unit->tokens, NESTING_START, open_arms, &budget};
    import(unit, imported);
    keep_own_functions(input);
    uint32_t arm = ARM_FILE;
    for (const PpToken *token; (token = expander_peek(&expander, 0))->kind != PP_END;) {
        if (!pp_is_directive(token)) {
            expand_next(&expander);
            continue;
        }
        if (token->kind < PP_IF) {
            define(unit, token, arm);
        } else {
            arm = follow_conditional(&expander, groups, token, arm);
            pp_append(unit->tokens, token);
        }
        skip(&expander, 1);
    }
}
