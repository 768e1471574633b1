/* The third pass: leaves directives only where the grammar can place them, around whole statements.
 * A statement that an #if splits is written once for each arm:
 *
 *     n =                     #if
 *     #ifdef FIXED            n = 4;
 *         4                   #else
 *     #else           =>      n = in[0];
 *         in[0]               #endif
 *     #endif
 *         ;
 *
 * Each copy takes a new arm of every group in the statement, so copies do not multiply. A test that
 * only some builds make also gets a copy without it, for which the #endif stands as an empty arm.
 */
#include "analyzers/frontend/preprocess/nesting.h"

#define MAX_COPIES 32
#define BASE_BUDGET 100000 /* tokens that may be read again, */
#define BUDGET_PER_TOKEN 4 /* and so many more for each of the file */

typedef enum {
    GROUP_WHOLE, /* each arm is whole statements: the directives stay */
    GROUP_FLAT,  /* its arms read well one after the other: the directives go */
    GROUP_SPLIT, /* its statement is copied */
} GroupForm;

/* One for each directive, in their order. */
typedef struct {
    uint32_t token;
    uint32_t group; /* the Directive of its #if */
    uint32_t next;  /* the one that ends its arm */
    bool has_code;  /* its arm, that may be compiled */
    uint32_t taken; /* the last CopiedStatement.id that holds its arm */
    /* These are for an #if. */
    uint32_t end; /* its #endif */
    GroupForm form;
    bool goes_on;    /* an arm starts with an `else` for the statement before the group */
    uint32_t closes; /* how many of the brackets around it an arm closes */
} Directive;

static Directive *directive_at(const GArray *directives, uint32_t index)
{
    return &g_array_index(directives, Directive, index);
}

/* ---- Telling the forms apart ---- */

typedef struct {
    uint32_t group, arm;
    Nesting before, after;
    uint32_t least_depth;
    unsigned arms_with_code;
    bool is_whole, is_list;
    bool is_test; /* the arm with code is `&& a`, `a &&` or `if (a)` */
    bool has_else;
} MeasuredGroup;

static const PpToken *next_code(const PpTokens *tokens, size_t index)
{
    for (int i = 0; i < MAX_COPIES && pp_is_directive(pp_token(tokens, index)); i++) {
        index++;
    }
    return pp_token(tokens, index);
}

static void measure_arm(MeasuredGroup *group, Directive *arm, const PpTokens *tokens, uint32_t end,
                        const Nesting *nesting)
{
    const PpToken *first = next_code(tokens, arm->token);
    bool is_empty = first >= pp_token(tokens, end) || first->kind == PP_END;
    bool is_balanced = nesting->depth == group->before.depth;
    group->is_whole &= is_balanced && nesting_is_between_statements(&group->before, first) &&
                       nesting_is_between_statements(nesting, next_code(tokens, end));
    arm->has_code = !is_empty && !(pp_token(tokens, arm->token)->flags & PP_DEAD);
    group->has_else |= pp_token(tokens, arm->token)->flags & PP_LAST_ARM && arm->has_code;
    if (arm->has_code) {
        group->is_test =
            is_balanced && nesting_top(nesting)->runs &&
            (first->kind == PP_AND || nesting->last == PP_AND ||
             (pp_spells(first, "if") && nesting->last == ')' && nesting_top(nesting)->at_body));
        group->is_list &= is_balanced && (nesting->last == ',' || first->kind == ',');
        group->after = group->arms_with_code++ ? group->after : *nesting;
    }
}

static void decide_form(const MeasuredGroup *group, Directive *start, Directive *end)
{
    start->closes = group->before.depth - group->least_depth;
    if (group->is_whole && start->closes == 0) {
        start->form = GROUP_WHOLE;
    } else if (group->is_test && !group->has_else && start->closes == 0) {
        start->form = GROUP_SPLIT;
        end->has_code = true;
        end->next = start->end;
    } else {
        start->form = group->arms_with_code < 2 || group->is_list ? GROUP_FLAT : GROUP_SPLIT;
    }
}

static void measure_directive(const PpTokens *tokens, uint32_t at, GArray *directives, GArray *open,
                              Nesting *nesting)
{
    PpKind kind = pp_token(tokens, at)->kind;
    uint32_t index = directives->len;
    if (kind == PP_IF) {
        NestKind around = nesting_top(nesting)->kind;
        MeasuredGroup group = {index,
                               index,
                               *nesting,
                               *nesting,
                               nesting->depth,
                               .is_whole = true,
                               .is_list = around == NEST_ENUM || around == NEST_LIST};
        g_array_append_val(open, group);
    }
    MeasuredGroup *group = &g_array_index(open, MeasuredGroup, open->len - 1);
    g_array_append_vals(directives, &(Directive){at, group->group}, 1);
    if (kind != PP_IF) {
        directive_at(directives, group->arm)->next = index;
        measure_arm(group, directive_at(directives, group->arm), tokens, at, nesting);
        directive_at(directives, group->group)->goes_on |=
            pp_spells(pp_token(tokens, directive_at(directives, group->arm)->token + 1), "else");
        group->arm = index;
        *nesting = kind == PP_ELSE ? group->before : group->after;
    }
    if (kind == PP_ENDIF) {
        directive_at(directives, group->group)->end = index;
        decide_form(group, directive_at(directives, group->group), directive_at(directives, index));
        if (--open->len > 0) {
            group[-1].least_depth = MIN(group[-1].least_depth, group->least_depth);
        }
    }
}

static GArray *measure(const PpTokens *tokens)
{
    GArray *directives = g_array_new(false, false, sizeof(Directive));
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(MeasuredGroup));
    Nesting nesting = NESTING_START;
    uint32_t end = tokens->len;
    while (end > 0 && !pp_is_directive(pp_token(tokens, end - 1))) {
        end--;
    }
    for (uint32_t at = 0; at < end; at++) {
        const PpToken *token = pp_token(tokens, at);
        if (pp_is_directive(token)) {
            measure_directive(tokens, at, directives, open, &nesting);
            continue;
        }
        nesting_step(&nesting, token);
        if (open->len > 0) {
            MeasuredGroup *group = &g_array_index(open, MeasuredGroup, open->len - 1);
            group->least_depth = MIN(group->least_depth, nesting.depth);
        }
    }
    return directives;
}

/* ---- Writing ---- */

typedef struct {
    uint32_t token;
    uint32_t directive; /* the next */
} InputPosition;

typedef struct {
    InputPosition input;
    guint output;
} StatementStart;

typedef struct {
    PpUnit *unit;
    const PpTokens *input;
    PpTokens *output;
    GArray *directives;
    InputPosition at;
    Nesting nesting;
    StatementStart starts[NESTING_LEVELS]; /* of the statement that is open at each depth */
    int64_t budget;
    uint32_t last_id;
} Placer;

typedef struct {
    uint32_t id;
    uint32_t depth;
    uint32_t first_directive;
    InputPosition end; /* of the longest copy */
} CopiedStatement;

static void go_past(Placer *placer, uint32_t directive)
{
    placer->at =
        (InputPosition){directive_at(placer->directives, directive)->token + 1, directive + 1};
}

static Directive *current_group(const Placer *placer)
{
    const Directive *directive = directive_at(placer->directives, placer->at.directive);
    return directive_at(placer->directives, directive->group);
}

static bool is_left_out(const Placer *placer, const CopiedStatement *statement, uint32_t index)
{
    const Directive *arm = directive_at(placer->directives, index);
    return arm->has_code && arm->taken != statement->id &&
           directive_at(placer->directives, arm->group)->form == GROUP_SPLIT;
}

static bool any_left_out(Placer *placer, const CopiedStatement *statement, uint32_t from,
                         uint32_t to)
{
    for (; from < to && placer->budget-- > 0; from++) {
        if (is_left_out(placer, statement, from)) {
            return true;
        }
    }
    return false;
}

/* The first arm with code that no copy has yet; else the first with any. */
static uint32_t choose_arm(Placer *placer, const CopiedStatement *statement, uint32_t group)
{
    uint32_t chosen = NONE;
    uint32_t end = directive_at(placer->directives, group)->end;
    for (uint32_t index = group; index != end;) {
        const Directive *arm = directive_at(placer->directives, index);
        if (arm->has_code && any_left_out(placer, statement, index, arm->next)) {
            return index;
        }
        chosen = chosen == NONE && arm->has_code ? index : chosen;
        index = arm->next;
    }
    return is_left_out(placer, statement, end) ? end : chosen;
}

/* Takes the next token, unless it opens a GROUP_SPLIT. */
static void write_next(Placer *placer)
{
    const PpToken *token = pp_token(placer->input, placer->at.token);
    if (!pp_is_directive(token)) {
        nesting_step(&placer->nesting, token);
        pp_append(placer->output, token);
        placer->at.token++;
        return;
    }
    uint32_t index = placer->at.directive;
    const Directive *group = current_group(placer);
    if (group->form == GROUP_WHOLE) {
        pp_append(placer->output, token);
    }
    go_past(placer, group->form == GROUP_SPLIT ? group->end : index);
    if (group->form == GROUP_FLAT && token->flags & PP_DEAD) {
        go_past(placer, directive_at(placer->directives, index)->next);
        placer->at = (InputPosition){placer->at.token - 1, placer->at.directive - 1};
    }
}

static bool opens_split_group(const Placer *placer)
{
    return pp_token(placer->input, placer->at.token)->kind == PP_IF &&
           current_group(placer)->form == GROUP_SPLIT;
}

/* The depth of the statement that holds all of the group that comes next. */
static uint32_t depth_to_copy(const Placer *placer)
{
    const Nesting *nesting = &placer->nesting;
    uint32_t depth = nesting->depth - MIN(current_group(placer)->closes, nesting->depth);
    depth = MIN(depth, NESTING_LEVELS - 2);
    while (depth > 0 && !nest_holds_statements(&nesting->levels[depth])) {
        depth--;
    }
    return depth;
}

static bool copy_has_ended(const Placer *placer, const CopiedStatement *statement,
                           uint32_t open_until)
{
    const PpToken *token = pp_token(placer->input, placer->at.token);
    if (token->kind == PP_END) {
        return true;
    }
    if (placer->at.directive <= open_until) {
        return false;
    }
    bool leaves_outer_arm = pp_is_directive(token) && current_group(placer)->form == GROUP_WHOLE &&
                            token->kind != PP_IF;
    if (leaves_outer_arm || placer->nesting.depth > statement->depth) {
        return leaves_outer_arm;
    }
    /* A copy without an optional `if (a)` goes on through its body. */
    return token->kind == '}' ||
           (placer->at.token >= statement->end.token &&
            nesting_is_between_statements(&placer->nesting,
                                          next_code(placer->input, placer->at.token)));
}

/* Returns a lesser depth if the statement proves to be part of a larger one that is split. */
static uint32_t write_copy(Placer *placer, CopiedStatement *statement, uint32_t open_until)
{
    while (!copy_has_ended(placer, statement, open_until)) {
        placer->budget--;
        if (pp_token(placer->input, placer->at.token)->kind == PP_IF &&
            current_group(placer)->form != GROUP_FLAT) {
            open_until = MAX(open_until, current_group(placer)->end);
        }
        if (!opens_split_group(placer)) {
            write_next(placer);
            continue;
        }
        if (depth_to_copy(placer) < statement->depth && placer->budget > 0) {
            return depth_to_copy(placer);
        }
        uint32_t arm = choose_arm(placer, statement, placer->at.directive);
        directive_at(placer->directives, arm)->taken = statement->id;
        go_past(placer, arm);
    }
    statement->end = placer->at.token > statement->end.token ? placer->at : statement->end;
    return statement->depth;
}

/* It stands in the file where the #if of the group does. */
static void write_directive(Placer *placer, PpKind kind, uint32_t group_index)
{
    const Directive *group = directive_at(placer->directives, group_index);
    PpToken token = {"", .offset = pp_token(placer->input, group->token)->offset, .kind = kind};
    pp_append(placer->output, &token);
}

static void mark_left_out(Placer *placer, const CopiedStatement *statement)
{
    for (uint32_t i = statement->first_directive; i < statement->end.directive; i++) {
        const Directive *arm = directive_at(placer->directives, i);
        if (is_left_out(placer, statement, i)) {
            uint32_t end = directive_at(placer->directives, arm->next)->token;
            pp_add_region(placer->unit, REGION_ERROR, 0,
                          (Span){pp_token(placer->input, arm->token)->offset,
                                 pp_token(placer->input, end)->offset});
        }
    }
}

/* With no budget left, the code from here on is written once. */
static void write_copies(Placer *placer, uint32_t depth)
{
    uint32_t first_group = placer->at.directive;
    uint32_t first_group_end = current_group(placer)->end;
    StatementStart start = placer->starts[depth];
    if (placer->budget <= 0) {
        CopiedStatement rest = {++placer->last_id, NONE, placer->at.directive};
        write_copy(placer, &rest, first_group_end);
        mark_left_out(placer, &rest);
        return;
    }
    CopiedStatement statement = {0};
    for (int copies = 0; copies < MAX_COPIES; copies++) {
        if (copies == 0) {
            start = placer->starts[depth];
            statement = (CopiedStatement){++placer->last_id, depth, start.input.directive};
            placer->output->len = MIN(start.output, placer->output->len);
        }
        write_directive(placer, copies == 0 ? PP_IF : PP_ELSE, first_group);
        guint directive = placer->output->len - 1;
        placer->at = start.input;
        nesting_restart(&placer->nesting, depth);
        depth = write_copy(placer, &statement, first_group_end);
        if (depth < statement.depth) {
            copies = -1;
        } else if (!any_left_out(placer, &statement, statement.first_directive,
                                 statement.end.directive)) {
            placer->output->at[directive].flags = copies ? PP_LAST_ARM : 0;
            break;
        }
    }
    write_directive(placer, PP_ENDIF, first_group);
    mark_left_out(placer, &statement);
    placer->at = statement.end;
    nesting_restart(&placer->nesting, depth);
}

void pp_place_conditionals(PpUnit *unit)
{
    g_autoptr(PpTokens) input = unit->tokens;
    g_autoptr(GArray) directives = measure(input);
    bool all_whole = true;
    for (guint i = 0; i < directives->len; i++) {
        all_whole &= directive_at(directives, i)->form == GROUP_WHOLE;
    }
    if (all_whole) {
        unit->tokens = g_steal_pointer(&input);
        return;
    }
    unit->tokens = pp_tokens_new(input->len);
    Placer placer = {unit,
                     input,
                     unit->tokens,
                     directives,
                     .nesting = NESTING_START,
                     .budget = BASE_BUDGET + (int64_t)BUDGET_PER_TOKEN * input->len};
    while (placer.at.token < input->len) {
        uint32_t depth = placer.nesting.depth;
        if (depth < NESTING_LEVELS &&
            !(opens_split_group(&placer) && current_group(&placer)->goes_on) &&
            nesting_is_between_statements(&placer.nesting, next_code(input, placer.at.token))) {
            placer.starts[depth] = (StatementStart){placer.at, placer.output->len};
        }
        if (opens_split_group(&placer)) {
            write_copies(&placer, depth_to_copy(&placer));
        } else {
            write_next(&placer);
        }
    }
}
