#include "analyzers/compare/clauses.h"

#include "analyzers/compare/clause_words.h"
#include "analyzers/compare/clause_writer.h"

#define MAX_CALLERS_ASKED 3 /* what a function's answer means */
#define MAX_ASKING_DEPTH 8
#define MAX_HELPER_DEPTH 3
#define MAX_HELPERS 200 /* of one function, at all depths */

typedef struct {
    FunctionClauses found;
    TermGraph *terms; /* NULL if it has no body */
    FormReader *forms;
    Relation refusal;
} ReadFunction;

struct ClauseReader {
    const ValueProgram *values;
    GHashTable *functions; /* FunctionId -> ReadFunction */
    unsigned depth;
};

static void read_function_free(void *data)
{
    ReadFunction *function = data;
    g_array_unref(function->found.clauses);
    g_array_unref(function->found.uses);
    g_array_unref(function->found.roots);
    g_clear_pointer(&function->forms, form_reader_free);
    g_clear_pointer(&function->terms, term_graph_free);
    g_free(function);
}

ClauseReader *clause_reader_new(const Flows *flows)
{
    ClauseReader *reader = g_new(ClauseReader, 1);
    *reader = (ClauseReader){flows_values(flows),
                             g_hash_table_new_full(NULL, NULL, NULL, read_function_free)};
    return reader;
}

void clause_reader_free(ClauseReader *reader)
{
    g_hash_table_unref(reader->functions);
    g_free(reader);
}

/* ---- What a function's answer means ---- */

static bool is_truth(TermGraph *terms, const Term *term, int depth)
{
    term = term_stripped(term);
    if (term->kind == TERM_PHI && depth > 0) {
        const Predecessor *way =
            &terms->cfg->predecessors[terms->cfg->incoming[term->number].first];
        return is_truth(terms, term_phi_arm(terms, term, way), depth - 1);
    }
    return term->kind == TERM_COMPARISON || term->kind == TERM_CALL ||
           (term->kind == TERM_CONSTANT && (term->number == 0 || term->number == 1)) ||
           (term->kind == TERM_ARITHMETIC &&
            (term->symbol == SYMBOL_AND || term->symbol == SYMBOL_OR));
}

static bool may_answer_yes_or_no(TermGraph *terms)
{
    Range ops = terms->function->ops;
    bool answers = false;
    for (OpId id = ops.first; id < ops.first + ops.count; id++) {
        const Op *op = terms_op(terms, id);
        if (op->kind == OP_RETURN && op->operand_count) {
            answers = op->operand_count == 1 && is_truth(terms, term_operand(terms, id, 0), 2);
            if (!answers) {
                return false;
            }
        }
    }
    return answers;
}

static Relation refusal_at(ClauseReader *reader, const Call *call)
{
    const GArray *clauses = clauses_of(reader, call->caller)->clauses;
    for (unsigned i = 0; i < clauses->len; i++) {
        const GuardClause *clause = &g_array_index(clauses, GuardClause, i);
        Relation relation = clause->literals[0].relation;
        if (clause->call == call->op && clause->kind && !clause->literals[0].offset &&
            (relation == RELATION_EQUAL || relation == RELATION_UNEQUAL)) {
            return relation;
        }
    }
    return 0;
}

static Relation find_refusal(ClauseReader *reader, TermGraph *terms)
{
    if (reader->depth == MAX_ASKING_DEPTH || !may_answer_yes_or_no(terms)) {
        return 0;
    }
    Calls calls = program_calls_to(reader->values->program, terms->id);
    Relation refusal = 0;
    reader->depth++;
    for (uint32_t i = 0; !refusal && i < MIN(calls.count, MAX_CALLERS_ASKED); i++) {
        refusal = refusal_at(reader, &calls.at[i]);
    }
    reader->depth--;
    return refusal;
}

/* ---- Functions ---- */

static void add_root(GArray *roots, GHashTable *seen, Form root)
{
    if (root.spelled && g_hash_table_add(seen, GUINT_TO_POINTER(root.spelled ^ root.resolved))) {
        g_array_append_val(roots, root);
    }
}

static void find_uses(ReadFunction *function)
{
    TermGraph *terms = function->terms;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < terms->function->parameter_count; i++) {
        const Term *parameter = term_at(terms, terms->function->places.first + i,
                                        (CodePoint){0, terms->function->ops.first});
        add_root(function->found.roots, seen, form_of_term(function->forms, parameter).root);
    }
    Range ops = terms->function->ops;
    for (OpId id = ops.first; id < ops.first + ops.count; id++) {
        const Op *op = terms_op(terms, id);
        if (!cfg_can_run(terms->cfg, cfg_block_of(terms->cfg, id))) {
            continue;
        }
        for (unsigned i = 0; i < op->operand_count; i++) {
            add_root(function->found.roots, seen,
                     form_of_term(function->forms, term_operand(terms, id, i)).root);
        }
        if (op->kind == OP_RETURN && !op_returns_failure(terms, id, function->refusal)) {
            ClauseUse use = {form_of_text("return"), .op = id, .is_return = true};
            g_array_append_val(function->found.uses, use);
        } else if (!op_is_idle(terms, id)) {
            ValueForm value = form_of_op(function->forms, id);
            ClauseUse use = {value.form, value.variables, id};
            g_array_append_val(function->found.uses, use);
        }
    }
}

static ReadFunction *read_function(ClauseReader *reader, FunctionId id)
{
    ReadFunction *function = g_hash_table_lookup(reader->functions, GUINT_TO_POINTER(id));
    if (function) {
        return function;
    }
    function = g_new0(ReadFunction, 1);
    function->found = (FunctionClauses){g_array_new(false, false, sizeof(GuardClause)),
                                        g_array_new(false, false, sizeof(ClauseUse)),
                                        g_array_new(false, false, sizeof(Form))};
    g_hash_table_insert(reader->functions, GUINT_TO_POINTER(id), function);
    const Function *code = program_function(reader->values->program, id);
    if (code->blocks.count && code->ops.count &&
        !(code->flags & (FUNCTION_NO_BODY | FUNCTION_TEST))) {
        function->terms = term_graph_new(reader->values, id);
        function->forms = form_reader_new(function->terms, NULL);
        function->refusal = find_refusal(reader, function->terms);
        g_autoptr(GArray) clauses =
            clauses_write(function->terms, function->forms, function->refusal);
        g_array_append_vals(function->found.clauses, clauses->data, clauses->len);
        find_uses(function);
    }
    return function;
}

const FunctionClauses *clauses_of(ClauseReader *reader, FunctionId function)
{
    return &read_function(reader, function)->found;
}

ValueForm clauses_form_of_op(ClauseReader *reader, FunctionId function, OpId op)
{
    const ReadFunction *known = read_function(reader, function);
    return known->terms ? form_of_op(known->forms, op) : (ValueForm){0};
}

ValueForm clauses_form_of_span(ClauseReader *reader, FunctionId function, Span span)
{
    const ReadFunction *known = read_function(reader, function);
    Range ops = known->terms ? known->terms->function->ops : (Range){0};
    ValueForm whole = {0};
    for (OpId at = ops.first; at < ops.first + ops.count; at++) {
        const Op *op = terms_op(known->terms, at);
        if (op->span.start >= span.start && op->span.start < span.end && op->kind != OP_CAST &&
            !(op->flags & OP_FROM_CLANG)) {
            ValueForm part = form_of_op(known->forms, at);
            whole.form = form_join(whole.form, part.form);
            value_form_include(&whole, &part);
        }
    }
    return whole;
}

/* ---- Helpers ---- */

typedef struct {
    ClauseReader *reader;
    bool only_validators;
    GArray *found;
    unsigned helpers_left;
} HelperSearch;

static const GuardClause *clause_on_call(const GArray *clauses, OpId call)
{
    for (unsigned i = 0; i < clauses->len; i++) {
        const GuardClause *clause = &g_array_index(clauses, GuardClause, i);
        if (clause->call == call && clause->kind) {
            return clause;
        }
    }
    return NULL;
}

static void search_helpers(HelperSearch *s, const ReadFunction *caller, FormReader *forms,
                           const GuardClause *outer, int depth);

/* `place` is where the helper's clauses stand in the function that the search began at. */
static void search_helper(HelperSearch *s, const ReadFunction *caller, FormReader *forms,
                          const Call *call, GuardClause place, bool is_heeded, int depth)
{
    const ReadFunction *helper = read_function(s->reader, call->callee);
    if (!helper->forms) {
        return;
    }
    uint32_t count = helper->terms->function->parameter_count;
    g_autofree ValueForm *arguments = g_new0(ValueForm, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        PlaceId argument = program_call_argument(s->reader->values->program, call, i);
        if (argument != NONE) {
            arguments[i] = form_of_term(forms, term_read_by(caller->terms, argument, call->op));
        }
    }
    g_autoptr(FormReader) bound = form_reader_new(helper->terms, arguments);
    g_autoptr(GArray) clauses = clauses_write(helper->terms, bound, helper->refusal);
    bool throws = !helper->terms->traits->is_low_level && !helper->refusal;
    for (unsigned i = 0; i < clauses->len; i++) {
        GuardClause clause = g_array_index(clauses, GuardClause, i);
        if (is_heeded || throws || clause.kind != REJECTION_FAILS) {
            clause.op = place.op;
            clause.call = place.call;
            clause.head = place.head;
            clause.onward = place.onward;
            clause.is_helpers = true;
            g_array_append_val(s->found, clause);
        }
    }
    search_helpers(s, helper, bound, &place, depth + 1);
}

static void search_helpers(HelperSearch *s, const ReadFunction *caller, FormReader *forms,
                           const GuardClause *outer, int depth)
{
    Range ops = depth < MAX_HELPER_DEPTH ? caller->terms->function->ops : (Range){0};
    for (OpId id = ops.first; id < ops.first + ops.count && s->helpers_left; id++) {
        const Call *call =
            terms_op(caller->terms, id)->kind == OP_CALL ? terms_callee(caller->terms, id) : NULL;
        const GuardClause *test = call ? clause_on_call(caller->found.clauses, id) : NULL;
        if (!call || (s->only_validators && !(test && test->validates))) {
            continue;
        }
        GuardClause bare = {
            .op = id, .call = id, .head = cfg_block_of(caller->terms->cfg, id), .onward = NONE};
        s->helpers_left--;
        search_helper(s, caller, forms, call, *(outer ? outer : test ? test : &bare), test, depth);
    }
}

GArray *clauses_of_helpers(ClauseReader *reader, FunctionId function, bool only_validators)
{
    const ReadFunction *known = read_function(reader, function);
    HelperSearch s = {reader, only_validators, g_array_new(false, false, sizeof(GuardClause)),
                      MAX_HELPERS};
    if (known->terms) {
        search_helpers(&s, known, known->forms, NULL, 0);
    }
    return s.found;
}

/* ---- Questions ---- */

bool clause_guards(ClauseReader *reader, FunctionId function, const GuardClause *clause, OpId op)
{
    if (clause->kind == REJECTION_ATTRIBUTE) {
        return true;
    }
    const Cfg *cfg = read_function(reader, function)->terms->cfg;
    BlockId block = cfg_block_of(cfg, op);
    if (!cfg_dominates(cfg, clause->head, block)) {
        return false;
    }
    if (clause->onward == NONE) {
        return block != clause->head || op >= clause->op;
    }
    /* At the end of a loop's body, the way on leads back to all of it. */
    return block != clause->head && cfg_dominates(cfg, clause->onward, block) &&
           !cfg_dominates(cfg, clause->onward, clause->head);
}

bool clauses_branch_on(ClauseReader *reader, FunctionId function, OpId call)
{
    TermGraph *terms = read_function(reader, function)->terms;
    Range ops = terms->function->ops;
    for (OpId id = call; id < ops.first + ops.count; id++) {
        const Op *op = terms_op(terms, id);
        const Term *term = op->kind == OP_BRANCH && op->operand_count
                               ? term_unadapted(terms, term_operand(terms, id, 0))
                               : NULL;
        if (term && term->kind == TERM_CALL && term->op == call) {
            return true;
        }
    }
    return false;
}

bool clause_covers(const GuardClause *now, const GuardClause *then, Likeness likeness)
{
    bool has_test = false;
    for (unsigned i = 0; i < now->required; i++) {
        bool is_implied = false;
        for (unsigned j = 0; j < then->count && !is_implied; j++) {
            is_implied = literal_implies(&then->literals[j], &now->literals[i], likeness);
            has_test |= is_implied && j < then->required;
        }
        if (!is_implied) {
            return false;
        }
    }
    return has_test;
}
