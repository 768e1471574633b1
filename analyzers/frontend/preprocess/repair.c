/* The last pass: its loop, and the small rewrites. See repairer.h. */
#include "analyzers/frontend/preprocess/repairer.h"

void repair_keep(Repairer *r, uint32_t end)
{
    for (; r->at < MIN(end, r->input->len); r->at++) {
        const PpToken *token = repair_token(r, r->at);
        if (!pp_is_directive(token)) {
            nesting_step(&r->nesting, token);
        }
        pp_append(r->output, token);
    }
}

void repair_insert(Repairer *r, const char *text)
{
    /* What opens belongs with the next token, and all else with the last. */
    const PpToken *last = pp_last(r->output);
    bool leads = g_ascii_isalpha(*text) || last->kind == PP_END || pp_is_directive(last);
    PpToken token = pp_make_token(r->unit, text, leads ? repair_token(r, r->at) : last);
    if (!leads && !(last->flags & PP_FROM_BODY)) {
        token.offset = MAX(pp_span(r->unit, last).end, 1) - 1;
    }
    nesting_step(&r->nesting, &token);
    pp_append(r->output, &token);
}

static uint32_t *find_partners(const PpTokens *tokens)
{
    uint32_t *partners = g_new(uint32_t, tokens->len + 1);
    uint32_t open = NONE; /* each open bracket holds the one around it meanwhile */
    for (uint32_t i = 0; i < tokens->len; i++) {
        int bracket = pp_bracket(pp_token(tokens, i));
        partners[i] = bracket > 0 ? open : NONE;
        if (bracket > 0) {
            open = i;
        } else if (bracket < 0 && open != NONE) {
            uint32_t outer = partners[open];
            partners[open] = i;
            open = outer;
        }
    }
    while (open != NONE) {
        uint32_t outer = partners[open];
        partners[open] = NONE;
        open = outer;
    }
    return partners;
}

/* ---- Attributes, which the grammar allows in only some of their places ---- */

/* The index after the attribute at `at`, or `at`. */
static uint32_t skip_attribute(const Repairer *r, uint32_t at)
{
    const PpToken *token = repair_token(r, at);
    if (token->kind == '[' && repair_token(r, at + 1)->kind == '[' && r->partners[at] != NONE &&
        r->partners[at + 1] + 1 == r->partners[at]) {
        return r->partners[at] + 1;
    }
    if (pp_keyword(token) == KEY_OTHER &&
        pp_spells_any(token, PP_TEXTS("_Static_assert", "static_assert"))) {
        return repair_skip_parentheses(r, at + 1);
    }
    if (pp_keyword(token) == KEY_QUALIFIER && pp_spells(token, "explicit")) {
        return repair_skip_parentheses(r, at + 1);
    }
    if (pp_keyword(token) != KEY_ATTRIBUTE) {
        return at;
    }
    bool takes_arguments =
        pp_spells_any(token, PP_TEXTS("__attribute__", "__attribute", "__declspec", "__pragma",
                                      "_Pragma", "_Alignas", "alignas"));
    return takes_arguments ? repair_skip_parentheses(r, at + 1) : at + 1;
}

/* The length of a number's `i64`, `wb` or `z`. */
static uint32_t unknown_suffix(const PpToken *number)
{
    static const char *const SUFFIXES[] = {"i8", "i16", "i32", "i64", "wb", "z", "Z"};
    for (size_t i = 0; number->length > 1 && i < G_N_ELEMENTS(SUFFIXES); i++) {
        uint32_t length = (uint32_t)strlen(SUFFIXES[i]);
        if (number->length > length &&
            memcmp(number->text + number->length - length, SUFFIXES[i], length) == 0) {
            return length;
        }
    }
    return 0;
}

/* In place. `typeof(x)` becomes a type of which nothing is known. */
static void drop_attributes(Repairer *r, PpTokens *tokens)
{
    guint kept = 0;
    for (uint32_t at = 0; at < tokens->len;) {
        PpToken token = *pp_token(tokens, at);
        uint32_t end = skip_attribute(r, at);
        if (end == at) {
            end = at + 1;
            if (pp_keyword(&token) == KEY_TYPEOF && repair_skip_parentheses(r, end) > end) {
                token = pp_make_token(r->unit, "typeof_", &token);
                end = repair_skip_parentheses(r, end);
            }
            token.length -= token.kind == PP_NUMBER ? unknown_suffix(&token) : 0;
            tokens->at[kept++] = token;
        }
        at = end;
    }
    tokens->len = kept;
}

/* ---- Lists and strings ---- */

/* `enum { OPTION(TIMEOUT, 13), ... }` is known by the first argument, and entries of a table may
 * bring their own commas. */
static bool repair_entry(Repairer *r)
{
    NestKind kind = nesting_top(&r->nesting)->kind;
    bool starts_entry = r->nesting.last == '{' || r->nesting.last == ',';
    if ((kind != NEST_ENUM && kind != NEST_LIST) || !starts_entry ||
        !pp_is_name(repair_token(r, r->at))) {
        return false;
    }
    uint32_t end = repair_skip_parentheses(r, r->at + 1);
    const PpToken *next = repair_token(r, end);
    bool lacks_comma = pp_is_macro_name(repair_token(r, r->at)) &&
                       (next->flags & PP_STARTS_LINE || kind == NEST_LIST) &&
                       (pp_is_name(next) || next->kind == '{' || next->kind == PP_NUMBER);
    if (kind == NEST_LIST) {
        if (!lacks_comma || repair_token(r, end + 1)->kind == PP_STRING) {
            return false;
        }
        repair_keep(r, r->at + 1);
        r->comma_at = end;
        return true;
    }
    r->at += end > r->at + 1 && pp_is_name(repair_token(r, r->at + 2)) ? 2 : 0;
    repair_keep(r, r->at + 1);
    r->at = end;
    r->comma_at = lacks_comma ? end : 0;
    if (!lacks_comma && pp_is_name(next)) { /* OLD DEPRECATED("why") = 1 */
        r->at = repair_skip_parentheses(r, end + 1);
    }
    return true;
}

/* `CODE(12) "text"` and `RED BOLD "text"`: the grammar allows one name between two literals. */
static bool repair_joined_string(Repairer *r)
{
    const PpToken *token = repair_token(r, r->at);
    if (!pp_is_name(token) || (!nesting_runs(&r->nesting) && r->at >= r->macro_call_end)) {
        return false;
    }
    uint32_t end = repair_skip_parentheses(r, r->at + 1);
    const PpToken *next = repair_token(r, end);
    const NestLevel *level = nesting_top(&r->nesting);
    bool is_operand =
        level->assigns || (level->opener == KEY_NONE && !nest_holds_statements(level));
    bool joins_name = is_operand && g_ascii_isupper(*token->text) && pp_is_macro_name(next);
    bool follows_string = r->nesting.last == PP_STRING && pp_last(r->output)->kind == PP_STRING;
    if (!follows_string && next->kind != PP_STRING && !joins_name) {
        return false;
    }
    /* That of C++ allows none right after the first. */
    if (follows_string && r->unit->is_cpp &&
        token->text != pp_last(r->output)->text + pp_last(r->output)->length) {
        repair_insert(r, "\"\"");
    }
    repair_keep(r, r->at + 1);
    r->at = end;
    if (joins_name && !follows_string) {
        repair_insert(r, "\"\"");
    }
    return true;
}

bool repair_is_made_name(const Repairer *r, uint32_t index)
{
    const PpToken *name = repair_token(r, index);
    return pp_is_macro_name(name) && repair_token(r, index + 5)->kind != PP_END &&
           name[1].kind == '(' && name[1].text == name->text + name->length &&
           pp_is_name(name + 2) && name[3].kind == ')' && pp_is_any(name + 4, "([") &&
           name[5].kind != '*';
}

/* `PREFIX(scan)(p, n)` is known by the part of its name that is written. */
static bool repair_made_name(Repairer *r)
{
    const PpToken *name = repair_token(r, r->at);
    if (!repair_is_made_name(r, r->at)) {
        return false;
    }
    if (!nesting_runs(&r->nesting)) {
        g_hash_table_add(r->name_makers, name->word);
    } else if (!g_hash_table_contains(r->name_makers, name->word)) {
        return false;
    }
    r->at += 2;
    repair_keep(r, r->at + 1);
    r->at++;
    return true;
}

/* ---- What the grammar lacks ---- */

static bool repair_symbol(Repairer *r)
{
    const PpToken *token = repair_token(r, r->at);
    const PpToken *next = repair_token(r, r->at + 1);
    const NestLevel *level = nesting_top(&r->nesting);
    bool is_stray = token->kind == ';' && level->at_start && level->kind == NEST_RECORD;
    bool takes_label = token->kind == PP_AND && pp_is_any(pp_last(r->output), "=,{") &&
                       !r->unit->is_cpp && pp_is_name(next);
    bool jumps_to_value = next->kind == '*' && pp_spells(token, "goto");
    /* A number's suffix that a macro has failed to paste. */
    bool is_suffix = r->nesting.last == PP_NUMBER && pp_is_macro_name(token) &&
                     token->flags & PP_FROM_BODY && next->kind != '(';
    if (is_stray || takes_label || jumps_to_value || is_suffix) {
        r->at++;
        return true;
    }
    if (token->kind == ':' && level->is_label && level->kind == NEST_BLOCK &&
        (next->kind == '}' || pp_is_directive(next))) {
        repair_keep(r, r->at + 1);
        repair_insert(r, ";");
        return true;
    }
    /* `case 1 ... 5` has a label whose value is not known. */
    if (token->kind == PP_ELLIPSIS && level->is_label) {
        repair_insert(r, "+");
        repair_insert(r, "range");
        repair_insert(r, "*");
        r->at++;
        return true;
    }
    return false;
}

/* Prototypes are most of a header, and the IR has no use for them. */
static bool is_prototype(const Repairer *r)
{
    guint at = r->statement;
    for (; pp_token(r->output, at)->word || pp_token(r->output, at)->kind == '*'; at++) {
        if (pp_spells(pp_token(r->output, at), "typedef") ||
            pp_keyword(pp_token(r->output, at)) > KEY_TAG) {
            return false;
        }
    }
    if (at < r->statement + 2 || !pp_is_name(pp_token(r->output, at - 1)) ||
        pp_token(r->output, at)->kind != '(' || pp_token(r->output, at + 1)->kind == '*') {
        return false;
    }
    for (int depth = 1; depth > 0 && ++at < r->output->len;) {
        depth += pp_bracket(pp_token(r->output, at));
    }
    return at + 1 == r->output->len;
}

static bool drop_prototype(Repairer *r)
{
    const NestLevel *level = nesting_top(&r->nesting);
    if (level->kind != NEST_FILE || r->unit->is_cpp) {
        return false;
    }
    r->statement = level->at_start ? r->output->len : r->statement;
    if (repair_token(r, r->at)->kind != ';' || r->nesting.last != ')' || !is_prototype(r)) {
        return false;
    }
    repair_keep(r, r->at + 1);
    r->output->len = r->statement;
    return true;
}

static void insert_what_is_due(Repairer *r)
{
    if (r->at > 0 && r->at == r->end_at) {
        r->end_at = 0;
        repair_insert(r, r->ends_head ? ")" : ";");
    }
    if (r->at > 0 && r->at == r->brace_at) {
        r->brace_at = 0;
        repair_insert(r, ";");
        repair_insert(r, "}");
    }
    if (r->at > 0 && r->at == r->comma_at) {
        r->comma_at = 0;
        repair_insert(r, ",");
    }
}

static void repair_next(Repairer *r)
{
    insert_what_is_due(r);
    bool is_word = repair_token(r, r->at)->kind == PP_WORD;
    if (drop_prototype(r) || repair_argument(r) || repair_symbol(r) || repair_old_style(r)) {
        return;
    }
    if (!is_word || !(repair_made_name(r) || repair_statement(r) || repair_entry(r) ||
                      repair_joined_string(r) || repair_declaration(r))) {
        repair_keep(r, r->at + 1);
    }
}

void pp_repair(PpUnit *unit)
{
    g_autoptr(PpTokens) input = unit->tokens;
    g_autoptr(GHashTable) name_makers = g_hash_table_new(NULL, NULL);
    unit->tokens = pp_tokens_new(input->len);
    Repairer r = {unit,         input,         find_partners(input),      0,
                  unit->tokens, NESTING_START, .name_makers = name_makers};
    guint before = input->len;
    drop_attributes(&r, input);
    if (input->len != before) {
        g_free(r.partners);
        r.partners = find_partners(input);
    }
    while (r.at < input->len) {
        repair_next(&r);
    }
    g_free(r.partners);
}
