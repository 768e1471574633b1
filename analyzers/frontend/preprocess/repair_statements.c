/* Unknown macros that stand for a statement, a loop or the head of a function, and their arguments.
 *
 *     LOCK(fd)                 LOCK(fd);
 *     for_each(p, list)   =>   while (for_each(p, list))
 *         use(p, int *);           use(p, int);
 */
#include "analyzers/frontend/preprocess/repairer.h"

#define MAX_INDENT 256
#define MAX_MADE_NAME 120

/* Of a token that starts its line; else, or if it stands in no line, 0. */
static uint32_t indent_of(const Repairer *r, const PpToken *token)
{
    uint32_t width = 0;
    if (token->flags & PP_STARTS_LINE && !(token->flags & PP_FROM_BODY)) {
        const char *at = r->unit->text + token->offset;
        for (; at > r->unit->text && at[-1] != '\n' && width < MAX_INDENT; at--) {
            width += at[-1] == '\t' ? 8 : 1;
        }
    }
    return width;
}

static bool cannot_go_on(const PpToken *token)
{
    return token->kind == '}' || pp_is_directive(token) || pp_starts_statement(token);
}

/* `g_autoptr(GString) text = ...` and `DWORD size;`, from the token after the type. */
static bool is_declarator(const Repairer *r, uint32_t at, bool may_assign)
{
    while (pp_keyword(repair_token(r, at)) == KEY_QUALIFIER && may_assign) {
        at++;
    }
    const PpToken *after = repair_token(r, at + 1);
    return pp_is_name(repair_token(r, at)) &&
           (pp_is_any(after, ";,") ||
            (may_assign && (pp_is_any(after, "=[") || pp_is_macro_name(after))));
}

/* GNU C's nested `same(ITEM a, ITEM b) { ... }`, from the token after its type. */
static bool is_nested_function(const Repairer *r, uint32_t at)
{
    uint32_t end = repair_skip_parentheses(r, at + 1);
    return !r->unit->is_cpp && pp_is_name(repair_token(r, at)) && end > at + 1 &&
           repair_token(r, end)->kind == '{' && pp_is_name(repair_token(r, at + 2)) &&
           pp_is_name(repair_token(r, at + 3));
}

static bool is_loop(const Repairer *r, const PpToken *name, const PpToken *next)
{
    if (next->kind == '{') {
        return true;
    }
    if (next->kind == '}' || pp_is_directive(next) || pp_keyword(next) == KEY_LABEL) {
        return false;
    }
    g_autofree char *lower = g_ascii_strdown(name->text, name->length);
    return strstr(lower, "foreach") || strstr(lower, "for_each") ||
           (name->flags & PP_STARTS_LINE && indent_of(r, next) > indent_of(r, name));
}

static bool repair_in_function(Repairer *r, uint32_t end)
{
    const PpToken *name = repair_token(r, r->at);
    const PpToken *next = repair_token(r, end);
    bool has_arguments = end > r->at + 1;
    bool is_macro = name->word->looks_like_macro;
    bool on_next_line = next->flags & PP_STARTS_LINE;
    bool ends = cannot_go_on(next) && (has_arguments || is_macro || next->kind != '}');
    if (next->kind == PP_WORD && !ends) {
        ends = (has_arguments || (is_macro && on_next_line)) &&
               !is_declarator(r, end, !on_next_line) &&
               (has_arguments || !is_nested_function(r, end));
    } else if (next->kind == '{') {
        ends = has_arguments || !r->unit->is_cpp || is_macro;
    } else if (!ends && is_macro && on_next_line) {
        ends = next->kind == PP_STEP || next->kind == '*' || next->kind == PP_SCOPE ||
               (next->kind == '(' && has_arguments);
    }
    if (!ends) {
        return false;
    }
    r->ends_head = has_arguments && is_loop(r, name, next);
    if (r->ends_head) {
        repair_insert(r, "while");
        repair_insert(r, "(");
    }
    repair_keep(r, r->at + 1);
    r->end_at = end;
    return true;
}

/* Whether what stands between the parentheses at `at` declares parameters. */
static bool starts_with_parameter(const Repairer *r, uint32_t at)
{
    const PpToken *first = repair_token(r, at + 1);
    return !pp_is_name(first) || !pp_is_any(repair_token(r, at + 2), ",)");
}

/* `HANDLER(get, int fd) { ... }` is the function `get`, and `BENCH(ring, pop) { ... }` is
 * `ring_pop`. The lowering knows tests by their macros. */
static bool repair_function_head(Repairer *r, uint32_t end)
{
    const PpToken *macro = repair_token(r, r->at);
    if (!macro->word->looks_like_macro || end == r->at + 1 || repair_token(r, end)->kind != '{' ||
        starts_with_parameter(r, r->at + 1) ||
        pp_spells_any(macro, PP_TEXTS("TEST", "TEST_F", "TEST_P", "TYPED_TEST", "START_TEST"))) {
        return false;
    }
    uint32_t at = r->at + 2;
    const PpToken *first = repair_token(r, at);
    g_autoptr(GString) name = g_string_new_len(first->text, MIN(first->length, MAX_MADE_NAME));
    if (end == at + 4 && pp_is_name(repair_token(r, at + 2)) && name->len < MAX_MADE_NAME) {
        at += 2;
        g_string_append_len(g_string_append_c(name, '_'), repair_token(r, at)->text,
                            MIN(repair_token(r, at)->length, MAX_MADE_NAME));
    }
    if (nesting_top(&r->nesting)->at_start || r->nesting.last_keyword == KEY_QUALIFIER) {
        repair_keep(r, r->at + 1); /* as the type */
    }
    r->at = at;
    repair_insert(r, name->str);
    repair_insert(r, "(");
    r->at += repair_token(r, at + 1)->kind == ',' ? 2 : 1;
    return true;
}

static bool repair_outside_functions(Repairer *r, uint32_t end)
{
    const NestLevel *level = nesting_top(&r->nesting);
    const PpToken *name = repair_token(r, r->at);
    if (level->at_start && repair_token(r, end)->kind == ';') {
        if (level->kind == NEST_RECORD && (name->word->looks_like_macro || !r->unit->is_cpp)) {
            r->at = end + 1;
            return true;
        }
        r->macro_call_end = level->kind == NEST_FILE ? end : 0;
    }
    return !level->assigns && !r->nesting.after_tag && r->nesting.last_keyword != KEY_TAG &&
           r->nesting.last != ')' && repair_function_head(r, end);
}

/* `if IS_TEXT(x) {`, where the macro brings the parentheses. */
static bool repair_bare_condition(Repairer *r)
{
    uint32_t end = repair_skip_parentheses(r, r->at + 1);
    if (r->nesting.last_keyword != KEY_CONTROL || r->end_at > r->at ||
        !pp_is_name(repair_token(r, r->at)) || (end == r->at + 1 && r->unit->is_cpp)) {
        return false;
    }
    repair_insert(r, "(");
    repair_keep(r, r->at + 1);
    r->end_at = end;
    r->ends_head = true;
    return true;
}

/* `OPCODE(ADD):` and `CASE_DIGITS:` are cases, and Qt's `public slots:` and `signals:` are noise.
 */
static bool repair_label(Repairer *r, uint32_t end)
{
    const NestLevel *level = nesting_top(&r->nesting);
    const PpToken *name = repair_token(r, r->at);
    bool has_arguments = end > r->at + 1;
    if (repair_token(r, end)->kind != ':') {
        return false;
    }
    if (level->kind == NEST_BLOCK && level->at_start && name->word->looks_like_macro &&
        (has_arguments || g_strstr_len(name->text, name->length, "CASE"))) {
        repair_insert(r, "case");
        repair_keep(r, r->at + 1);
        return true;
    }
    bool is_section = level->kind == NEST_RECORD && r->unit->is_cpp && !has_arguments &&
                      (r->nesting.last_keyword == KEY_LABEL ||
                       (level->at_start && repair_token(r, end + 1)->kind != PP_NUMBER));
    if (is_section) {
        r->at = end + level->at_start;
    }
    return is_section;
}

bool repair_statement(Repairer *r)
{
    const NestLevel *level = nesting_top(&r->nesting);
    if (repair_bare_condition(r)) {
        return true;
    }
    if (!pp_is_name(repair_token(r, r->at)) || !nest_holds_statements(level)) {
        return false;
    }
    uint32_t end = repair_skip_parentheses(r, r->at + 1);
    if (repair_label(r, end)) {
        return true;
    }
    if (level->kind != NEST_BLOCK) {
        return repair_outside_functions(r, end);
    }
    return (level->at_start || level->at_body) && r->end_at <= r->at && repair_in_function(r, end);
}

/* ---- Arguments ---- */

typedef struct {
    uint32_t end;
    uint32_t name; /* its last word */
    bool is_type, has_statement, has_operand;
} Argument;

static Argument measure_argument(const Repairer *r)
{
    Argument argument = {r->at, NONE};
    bool only_words = true;
    for (const PpToken *token; (token = repair_token(r, argument.end))->kind != PP_END &&
                               token->kind != ',' && pp_bracket(token) >= 0;
         argument.end++) {
        Keyword keyword = pp_keyword(token);
        bool names_type = keyword >= KEY_QUALIFIER && keyword <= KEY_TAG;
        argument.is_type |= names_type;
        argument.name = token->word ? argument.end : argument.name;
        argument.has_statement |= token->kind == ';' ||
                                  (pp_starts_statement(token) && keyword != KEY_LABEL) ||
                                  (token->kind == '=' && argument.end > r->at + 1 && only_words);
        only_words &= names_type || pp_is_name(token) || pp_is_any(token, "*&") ||
                      token->kind == PP_SCOPE || (argument.is_type && pp_is_any(token, "(["));
        argument.has_operand |= token->word || token->kind == PP_NUMBER ||
                                token->kind == PP_STRING || pp_bracket(token) > 0;
        if (pp_bracket(token) > 0) {
            if (r->partners[argument.end] == NONE) {
                return (Argument){argument.end, .has_operand = true};
            }
            argument.end = r->partners[argument.end];
        }
    }
    argument.is_type |= pp_is_any(repair_token(r, argument.end - 1), "*&");
    argument.is_type &= only_words && argument.name != NONE;
    /* `int(x)` is a conversion, and `macOS 10.11` as good as a name. */
    argument.is_type &= !r->unit->is_cpp || repair_token(r, argument.end - 1)->kind != ')';
    argument.is_type |= argument.end == r->at + 2 && argument.name == r->at &&
                        pp_is_name(repair_token(r, r->at)) &&
                        repair_token(r, r->at + 1)->kind == PP_NUMBER;
    return argument;
}

bool repair_argument(Repairer *r)
{
    const NestLevel *level = nesting_top(&r->nesting);
    bool is_call = level->kind == NEST_PARENTHESES && level->opener == KEY_NONE &&
                   (level->runs || r->at < r->macro_call_end);
    if (!is_call || (r->nesting.last != '(' && r->nesting.last != ',') ||
        (r->nesting.last == '(' && repair_token(r, r->at)->kind == ')')) {
        return false;
    }
    Argument argument = measure_argument(r);
    if (argument.has_statement && r->brace_at <= r->at) {
        repair_insert(r, "{");
        r->brace_at = argument.end;
    } else if (argument.is_type) {
        r->at = argument.name;
        repair_keep(r, r->at + 1);
        r->at = argument.end;
    } else if (!argument.has_operand && repair_token(r, r->at)->kind != PP_ELLIPSIS &&
               !(r->nesting.last == '(' && pp_is_any(repair_token(r, argument.end + 1), "(["))) {
        repair_insert(r, "0");
        r->at = argument.end;
    } else {
        return false;
    }
    return true;
}
