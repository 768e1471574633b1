/* Unknown macros that are attributes. A declaration needs a type and a name, so the names in it
 * beyond those are dropped.
 *
 *     EXPORT int CALL f(int x UNUSED) NO_THROW;
 *     g_autofree char *text = ...;
 */
#include "analyzers/frontend/preprocess/repairer.h"

#define MAX_WORDS 12
#define MAX_TEMPLATE 200 /* tokens between < and > */

typedef struct {
    uint32_t first, end;
    bool is_macro;    /* by its looks */
    bool is_call;     /* it holds its arguments */
    bool before_type; /* `int` or `struct` comes later */
    bool is_dropped;
} RunName;

/* Names that follow each other, with nothing between them but keywords of types, and stars. */
typedef struct {
    RunName names[MAX_WORDS];
    int count;
    uint32_t end;
    bool has_builtin, has_tag;
    bool trails; /* it follows a declarator: `f(void) NO_THROW` */
} WordRun;

/* Past the template arguments that open at `at`, if any do. */
static uint32_t skip_template(const Repairer *r, uint32_t at)
{
    int depth = 0;
    for (uint32_t i = at; repair_token(r, at)->kind == '<' && i < at + MAX_TEMPLATE; i++) {
        const PpToken *token = repair_token(r, i);
        if (token->kind == PP_END || pp_is_any(token, ";{)") || pp_is_directive(token)) {
            break;
        }
        i = MAX(repair_skip_parentheses(r, i), i + 1) - 1;
        depth += (token->kind == '<') - (token->kind == '>');
        if (depth == 0) {
            return i + 1;
        }
    }
    return at;
}

/* `a::b<c>::~d` is one name. */
static uint32_t skip_name(const Repairer *r, uint32_t at)
{
    bool has_templates = r->unit->is_cpp && !nesting_runs(&r->nesting);
    for (at++;; at += repair_token(r, at + 1)->kind == '~' ? 3 : 2) {
        at = has_templates ? skip_template(r, at) : at;
        const PpToken *next = repair_token(r, at + 1);
        if (repair_token(r, at)->kind != PP_SCOPE || (!pp_is_name(next) && next->kind != '~')) {
            return at;
        }
    }
}

/* Whether the parentheses after a name are a macro's, as against a function's. */
static bool holds_arguments(const Repairer *r, const WordRun *run, const RunName *name)
{
    uint32_t end = repair_skip_parentheses(r, name->end);
    const PpToken *next = repair_token(r, end);
    const NestLevel *level = nesting_top(&r->nesting);
    if (end == name->end || repair_token(r, name->end + 1)->kind == '*') {
        return false;
    }
    if (run->trails) {
        return name->is_macro || !r->unit->is_cpp;
    }
    if (nesting_runs(&r->nesting)) {
        return (level->at_start || run->count > 0) && next->kind == PP_WORD;
    }
    bool goes_on = next->kind == PP_WORD || next->kind == '}' || next->kind == PP_END ||
                   pp_is_directive(next) || pp_is_any(next, "*&~");
    /* `main(argc) int argc; {` */
    goes_on &= name->is_macro || !next->word || r->unit->is_cpp || end == name->end + 2 ||
               pp_keyword(next) == KEY_QUALIFIER;
    bool is_own_line = name->first == r->at && level->at_start && level->kind == NEST_FILE &&
                       name->end == name->first + 1 && next->flags & PP_STARTS_LINE;
    return goes_on && (name->is_macro || is_own_line) &&
           !pp_spells_any(next, PP_TEXTS("override", "noexcept", "final", "try"));
}

static bool take_word(const Repairer *r, WordRun *run)
{
    const PpToken *token = repair_token(r, run->end);
    Keyword keyword = pp_keyword(token);
    if (pp_is_name(token)) {
        RunName name = {run->end, skip_name(r, run->end)};
        name.is_macro = token->word->looks_like_macro && name.end == name.first + 1;
        name.is_call = holds_arguments(r, run, &name);
        run->end = name.end = name.is_call ? repair_skip_parentheses(r, name.end) : name.end;
        run->names[run->count++] = name;
        return true;
    }
    if (keyword == KEY_BUILTIN || keyword == KEY_TAG) {
        for (int i = 0; i < run->count && !run->has_builtin && !run->has_tag; i++) {
            run->names[i].before_type = true;
        }
        run->has_builtin |= keyword == KEY_BUILTIN;
        run->has_tag |= keyword == KEY_TAG;
    } else if (pp_is_any(token, "*&")) {
        /* In code, `a * b * c` is a product. */
        if (nesting_runs(&r->nesting) && !run->has_builtin && !run->has_tag && run->count < 2 &&
            !nesting_top(&r->nesting)->at_start) {
            return false;
        }
    } else if (keyword != KEY_QUALIFIER) {
        return false;
    }
    run->end++;
    return true;
}

static int names_needed(const Repairer *r, const WordRun *run)
{
    const PpToken *next = repair_token(r, run->end);
    const NestLevel *level = nesting_top(&r->nesting);
    bool is_alone = next->kind == PP_END || pp_is_any(next, "}~") || pp_is_directive(next) ||
                    pp_keyword(next) == KEY_LABEL || next->kind == PP_STRING ||
                    pp_spells_any(next, PP_TEXTS("namespace", "template", "using"));
    if (is_alone && level->at_start && !level->runs) {
        return 0;
    }
    const PpToken *after = repair_token(r, repair_skip_parentheses(r, run->end));
    if (run->has_tag && pp_is_any(next, "{:") &&
        (level->kind != NEST_RECORD || r->unit->is_cpp || next->kind == '{')) {
        return 1;
    }
    bool is_abstract = pp_is_any(repair_token(r, run->end - 1), "*&") && pp_is_any(next, ",)>");
    bool name_follows = pp_spells(next, "operator") || is_abstract ||
                        (next->kind == '(' && !repair_is_made_name(r, run->end - 1) &&
                         (pp_is_any(after, "([") || repair_token(r, run->end + 1)->kind == '*'));
    bool has_type = run->has_builtin || (r->nesting.last == '}' && !level->at_start) ||
                    (next->kind == '(' && after->kind == ':' && !level->runs);
    return MAX(2 - has_type - name_follows, 0);
}

/* The more, the likelier an attribute. The last name is the declared one, except in `int x UNUSED`.
 */
static int oddity(const Repairer *r, const WordRun *run, int index)
{
    const RunName *name = &run->names[index];
    const PpToken *after = repair_token(r, name->end);
    if (index + 1 < run->count) {
        bool is_type =
            pp_is_any(after, "*&") || pp_keyword(repair_token(r, name->first - 1)) == KEY_TAG;
        bool is_plain =
            !memchr(repair_token(r, name->first)->text, '_', repair_token(r, name->first)->length);
        if (is_type && nesting_runs(&r->nesting) && !run->has_builtin && !run->has_tag) {
            return 0;
        }
        if (name->is_macro || name->is_call) {
            return is_type ? 2 : 5 + name->is_call - is_plain;
        }
        return index == 0 && !is_type;
    }
    if (index == 0 || run->names[index - 1].end != name->first) {
        return 0;
    }
    const RunName *previous = &run->names[index - 1];
    if (previous->is_call && after->kind == '{' && !run->has_tag) {
        return 8;
    }
    return name->is_macro && !previous->is_macro && !(run->has_tag && after->kind == '{') ? 3 : 0;
}

static void choose_dropped(const Repairer *r, WordRun *run)
{
    int left = run->count;
    bool all_macros = true;
    for (int i = 0; i < run->count; i++) {
        all_macros &= run->names[i].is_macro;
        run->names[i].is_dropped = run->names[i].before_type;
        left -= run->names[i].before_type;
    }
    bool is_all_attributes =
        run->trails && !run->has_builtin && !run->has_tag && (all_macros || run->count == 1);
    int needed = is_all_attributes || run->count == MAX_WORDS ? 0 : names_needed(r, run);
    for (; left > needed; left--) {
        int best = -1;
        for (int i = 0; i < run->count; i++) {
            if (!run->names[i].is_dropped &&
                (best < 0 || oddity(r, run, i) > oddity(r, run, best))) {
                best = i;
            }
        }
        const RunName *name = &run->names[best];
        if (oddity(r, run, best) == 0 && !is_all_attributes &&
            (needed > 0 || !(name->is_macro || name->is_call))) {
            break;
        }
        run->names[best].is_dropped = true;
    }
}

/* C's grammar knows `LIST(struct ring) rings`, with one type between the parentheses. */
static bool is_macro_type(const Repairer *r, const RunName *name)
{
    bool is_type = !r->unit->is_cpp && name->end > name->first + 3;
    for (uint32_t at = name->first + 2; is_type && at + 1 < name->end; at++) {
        is_type = repair_token(r, at)->word || repair_token(r, at)->kind == '*';
    }
    return is_type;
}

static bool follows_declarator(const Repairer *r)
{
    guint at = r->output->len - 1;
    at -= pp_spells(pp_token(r->output, at), "noexcept");
    const PpToken *last = pp_token(r->output, at);
    const NestLevel *level = nesting_top(&r->nesting);
    if (last->kind == ']') {
        return !level->has_lambda && !level->assigns && pp_is_macro_name(repair_token(r, r->at)) &&
               !pp_spells(pp_token(r->output, at - 2), "delete");
    }
    return last->kind == ')' && nest_holds_statements(level) && !nesting_runs(&r->nesting);
}

/* `(CALLBACK *handler)(int)` */
static bool is_calling_convention(const Repairer *r)
{
    uint32_t end = r->at + 2 + pp_is_name(repair_token(r, r->at + 2));
    return r->nesting.last == '(' && pp_is_macro_name(repair_token(r, r->at)) &&
           repair_token(r, r->at + 1)->kind == '*' && repair_token(r, end)->kind == ')' &&
           repair_token(r, end + 1)->kind == '(' && (end > r->at + 2 || !nesting_runs(&r->nesting));
}

/* The grammar takes `const char *name(node->name())` for a function. `a & b(c)` may be a call. */
static bool initialises_pointer(const Repairer *r, const WordRun *run)
{
    const NestLevel *level = nesting_top(&r->nesting);
    if (!r->unit->is_cpp || level->kind != NEST_BLOCK || !level->at_start || run->end < r->at + 3) {
        return false;
    }
    const PpToken *star = repair_token(r, run->end - 2);
    const PpToken *first = repair_token(r, run->end + 1);
    bool is_declared =
        star->kind == '*' || (star->kind == '&' && !pp_is_name(repair_token(r, r->at)));
    return is_declared && pp_is_name(star + 1) && repair_token(r, run->end)->kind == '(' &&
           first->kind != ')' && (pp_keyword(first) == KEY_NONE || pp_keyword(first) == KEY_OTHER);
}

/* Most words are a plain name that stands alone in code, and need no closer look. */
static bool is_operand(const Repairer *r)
{
    const PpToken *name = repair_token(r, r->at);
    const PpToken *next = repair_token(r, r->at + 1);
    return nesting_runs(&r->nesting) && pp_is_name(name) && !name->word->looks_like_macro &&
           (next->kind == PP_ARROW || next->kind == PP_OPERATOR || pp_is_any(next, ",);=."));
}

bool repair_declaration(Repairer *r)
{
    if (is_calling_convention(r)) {
        r->at++;
        return true;
    }
    if (is_operand(r)) {
        return false;
    }
    uint32_t start = r->at;
    WordRun run = {.end = start, .trails = follows_declarator(r)};
    while (run.count < MAX_WORDS && take_word(r, &run)) {
    }
    if (run.end == r->at) {
        return false;
    }
    choose_dropped(r, &run);
    if (initialises_pointer(r, &run)) {
        repair_keep(r, run.end);
        repair_insert(r, "=");
        return true;
    }
    /* `static DESCRIPTOR(name, "text");` has no type. */
    uint32_t end = repair_skip_parentheses(r, run.end);
    if (run.count == 1 && !run.has_builtin && !run.has_tag && run.names[0].end == run.end &&
        end > run.end && repair_token(r, end)->kind == ';' && nesting_top(&r->nesting)->at_start &&
        run.names[0].is_macro && run.names[0].first > r->at) {
        r->at = run.names[0].first;
        return true;
    }
    for (int i = 0; i < run.count; i++) {
        const RunName *name = &run.names[i];
        repair_keep(r, name->first);
        if (name->is_dropped) {
            r->at = repair_token(r, name->end)->kind == '(' && i + 1 == run.count && !name->is_call
                        ? repair_skip_parentheses(r, name->end)
                        : name->end;
        } else if (name->is_call && i + 1 < run.count && !run.names[run.count - 1].is_dropped &&
                   !is_macro_type(r, name)) {
            repair_keep(r, name->first + 1);
            r->at = name->end;
        } else if (name->first > start && name->is_macro && !name->is_call &&
                   !nesting_runs(&r->nesting)) {
            return true; /* it may yet prove to make a function's name */
        }
    }
    repair_keep(r, run.end);
    return true;
}
