#include "analyzers/compare/clause_writer.h"

#include <string.h>

#include "analyzers/compare/clause_words.h"

#define MAX_CONTEXT_STEPS 24
#define MAX_WRITTEN_DEPTH 4
#define MAX_VALIDATOR_OPS 300

typedef struct {
    TermGraph *terms;
    FormReader *forms;
    Relation refusal;
    const Rejection *rejections;
    const bool *is_consumed; /* by op: its result is used for more than a test */
    GArray *clauses;
} ClauseWriter;

/* ---- Conditions ---- */

static bool has_literal(const GArray *literals, const ClauseLiteral *literal)
{
    for (unsigned i = 0; i < literals->len; i++) {
        if (literal_implies(&g_array_index(literals, FoundLiteral, i).literal, literal,
                            LIKENESS_SPELLED)) {
            return true;
        }
    }
    return false;
}

static Form form_as_written(const ClauseWriter *w, const Op *op, int depth)
{
    const IrFile *ir = w->terms->ir;
    Form form = form_of_text(ir_text(ir, op->name));
    for (unsigned i = 0; i < op->operand_count; i++) {
        for (PlaceId place = ir_operand(ir, op, i); place != NONE;
             place = ir->places.at[place].parent) {
            const Op *source = depth > 0 && ir->places.at[place].kind == PLACE_TEMPORARY
                                   ? ssa_definition(w->terms->ssa, place, op - ir->ops.at)
                                   : NULL;
            form = form_join(form, source ? form_as_written(w, source, depth - 1)
                                          : form_of_text(ir_text(ir, ir->places.at[place].name)));
        }
    }
    return form;
}

static uint32_t hash_as_written(const ClauseWriter *w, const Fact *fact)
{
    const Op *op = terms_op(w->terms, fact->op);
    bool is_computed = term_stripped(fact->left)->kind == TERM_ARITHMETIC ||
                       term_stripped(fact->right)->kind == TERM_ARITHMETIC;
    return op->kind != OP_COMPARE || op_is_named(w->terms->ir, op, "in") || is_computed
               ? 0
               : form_as_written(w, op, MAX_WRITTEN_DEPTH).spelled;
}

/* Of FoundLiteral: what follows if `place` stands in `relation` to zero, or each of those negated.
 * A flag such as `ok = a && b` gives way to what it was made of. */
static GArray *literals_if(const ClauseWriter *w, PlaceId place, OpId user, Relation relation,
                           bool negated)
{
    g_autoptr(GArray) facts = g_array_new(false, false, sizeof(Fact));
    facts_of_truth(w->terms, place, user, relation, facts);
    GArray *literals = g_array_new(false, false, sizeof(FoundLiteral));
    for (unsigned i = 0; i < facts->len; i++) {
        const Fact *fact = &g_array_index(facts, Fact, i);
        bool is_flag = fact->left->kind == TERM_PHI && i + 1 < facts->len &&
                       (!fact->right || fact->right->kind == TERM_CONSTANT);
        if (is_flag || !fact->right) {
            continue;
        }
        FoundLiteral found =
            literal_read(w->terms, w->forms, fact->left,
                         negated ? relation_negated(fact->relation) : fact->relation, fact->right);
        found.literal.written = hash_as_written(w, fact);
        if (found.literal.left.spelled && !has_literal(literals, &found.literal)) {
            g_array_append_val(literals, found);
        }
    }
    return literals;
}

/* Of FoundLiteral: what `place` standing in `relation` to zero comes to. Sets `is_any` if one of
 * them is enough; else they hold together. */
static GArray *read_condition(const ClauseWriter *w, PlaceId place, OpId user, Relation relation,
                              bool *is_any)
{
    const Term *term = term_read_by(w->terms, place, user);
    GArray *literals = g_array_new(false, false, sizeof(FoundLiteral));
    *is_any = true;
    if (relation != RELATION_ANY) {
        g_autoptr(GArray) all = literals_if(w, place, user, relation, false);
        g_autoptr(GArray) any = literals_if(w, place, user, relation_negated(relation), true);
        *is_any = all->len <= any->len;
        const GArray *chosen = *is_any ? any : all;
        g_array_append_vals(literals, chosen->data, chosen->len);
    }
    if (literals->len == 0 && term->kind != TERM_CONSTANT && term->kind != TERM_COMPARISON) {
        FoundLiteral found = literal_read(w->terms, w->forms, term, RELATION_ANY, NULL);
        g_array_append_val(literals, found);
    }
    return literals;
}

static OpId branch_of(const ClauseWriter *w, BlockId block)
{
    Range ops = cfg_block(w->terms->cfg, block)->ops;
    return ops.first + ops.count - 1;
}

static GArray *read_edge(const ClauseWriter *w, BlockId block, uint32_t edge, bool *is_any)
{
    const IrFile *ir = w->terms->ir;
    EdgeKind kind = ir->edges.at[edge].kind;
    Relation relation = kind == EDGE_TRUE    ? RELATION_UNEQUAL
                        : kind == EDGE_FALSE ? RELATION_EQUAL
                                             : RELATION_ANY;
    OpId branch = branch_of(w, block);
    return read_condition(w, ir_operand(ir, &ir->ops.at[branch], 0), branch, relation, is_any);
}

/* ---- Calls ---- */

/* Whether a function compares something, and changes nothing. */
static bool only_compares(const Program *program, FunctionId id)
{
    const IrFile *ir = program_ir(program, program_function_file(program, id));
    Range ops = program_function(program, id)->ops;
    unsigned tests = 0;
    unsigned calls = 0;
    for (const Op *op = &ir->ops.at[ops.first]; op < &ir->ops.at[ops.first + ops.count]; op++) {
        if (op->kind == OP_STORE ||
            (op->result != NONE && ir->places.at[op->result].kind == PLACE_FIELD)) {
            return false;
        }
        tests += op->kind == OP_COMPARE;
        calls += op->kind == OP_CALL && !name_is_adapter(ir_text(ir, op->name)) &&
                 !name_is_listed(ir_text(ir, op->name), WORDS_REPORTING);
    }
    return tests > 0 && calls <= 2 * tests + 1 && ops.count <= MAX_VALIDATOR_OPS;
}

static bool is_known_check(const ClauseWriter *w, OpId call)
{
    const Op *op = terms_op(w->terms, call);
    Range ops = cfg_block(w->terms->cfg, cfg_block_of(w->terms->cfg, call))->ops;
    const char *name = ir_text(w->terms->ir, op->name);
    /* `throw new NotAllowed()`, `assert_failed(__LINE__)` */
    bool is_error = op->flags & OP_NEW ||
                    terms_op(w->terms, ops.first + ops.count - 1)->kind == OP_ABORT ||
                    (op->flags & OP_IN_MACRO && name_is_listed(name, WORDS_FAILING));
    return terms_rule(w->terms, call, RULE_CHECK) ||
           (!is_error && name_is_listed(name, WORDS_VALIDATING));
}

static bool validates(const ClauseWriter *w, OpId call, bool is_boolean)
{
    if (is_known_check(w, call)) {
        return true;
    }
    const Call *callee = terms_callee(w->terms, call);
    bool asks = name_is_listed(ir_text(w->terms->ir, terms_op(w->terms, call)->name), WORDS_ASKING);
    return !w->is_consumed[call - w->terms->function->ops.first] &&
           (callee ? only_compares(w->terms->shared->program, callee->callee) : is_boolean || asks);
}

/* ---- Clauses ---- */

static void add_literal(GuardClause *clause, const FoundLiteral *found, bool is_required)
{
    if (clause->count == MAX_LITERALS) {
        return;
    }
    clause->literals[clause->count++] = found->literal;
    if (is_required) {
        clause->required = clause->count;
    }
}

/* Adds the branches that lead to a clause. Those of its own condition are required. */
static void add_context(const ClauseWriter *w, GuardClause *clause, BlockId rejected)
{
    const Cfg *cfg = w->terms->cfg;
    bool in_condition = true;
    const Predecessor *way = branch_before(cfg, w->rejections, clause->head);
    for (int i = 0; way && i < MAX_CONTEXT_STEPS;
         i++, way = branch_before(cfg, w->rejections, way->from)) {
        const Rejection *earlier = &w->rejections[way->from];
        uint32_t aside = earlier->edge == way->edge ? earlier->onward : earlier->edge;
        if (edge_destination(cfg, aside) == rejected) {
            continue;
        }
        in_condition &= edge_destination(cfg, aside) == clause->onward;
        if (!in_condition && earlier->kind >= REJECTION_FAILS && aside == earlier->edge) {
            continue;
        }
        clause->head = in_condition ? way->from : clause->head;
        bool is_any = false;
        g_autoptr(GArray) literals = read_edge(w, way->from, way->edge, &is_any);
        for (unsigned j = 0; j < (is_any ? MIN(literals->len, 1) : literals->len); j++) {
            add_literal(clause, &g_array_index(literals, FoundLiteral, j), in_condition);
        }
    }
}

static GuardClause clause_at(const ClauseWriter *w, OpId op, RejectionKind kind)
{
    return (GuardClause){.kind = kind,
                         .line = ir_line(w->terms->ir, terms_op(w->terms, op)->span.start),
                         .offset = terms_op(w->terms, op)->span.start,
                         .op = op,
                         .call = NONE,
                         .head = cfg_block_of(w->terms->cfg, op),
                         .onward = NONE};
}

static void begin_with(const ClauseWriter *w, GuardClause *clause, const FoundLiteral *found)
{
    add_literal(clause, found, true);
    clause->subject = found->subject;
    clause->call = found->call;
    Relation relation = found->literal.relation;
    bool is_boolean = (relation == RELATION_EQUAL || relation == RELATION_UNEQUAL) &&
                      !w->terms->traits->has_raw_pointers && found->call != NONE &&
                      call_operand(w->terms->ir, terms_op(w->terms, found->call), 0) != NONE;
    clause->validates = found->call != NONE && validates(w, found->call, is_boolean);
}

/* `rejected` is where a branch turns the value away to, or NONE. */
static void add_clauses(const ClauseWriter *w, GuardClause blank, const GArray *literals,
                        bool is_any, BlockId rejected)
{
    for (unsigned i = 0; i < (is_any ? literals->len : MIN(literals->len, 1)); i++) {
        GuardClause clause = blank;
        begin_with(w, &clause, &g_array_index(literals, FoundLiteral, i));
        for (unsigned j = 1; !is_any && j < literals->len; j++) {
            add_literal(&clause, &g_array_index(literals, FoundLiteral, j), true);
        }
        if (rejected != NONE) {
            add_context(w, &clause, rejected);
        }
        g_array_append_val(w->clauses, clause);
    }
}

static void add_way(const ClauseWriter *w, BlockId block, Rejection way)
{
    const Cfg *cfg = w->terms->cfg;
    if (way.kind == REJECTION_NONE && edge_rejoins(cfg, way.edge, way.onward)) {
        return;
    }
    GuardClause blank = clause_at(w, branch_of(w, block), way.kind);
    blank.onward = edge_destination(cfg, way.onward);
    bool is_any = false;
    g_autoptr(GArray) literals = read_edge(w, block, way.edge, &is_any);
    add_clauses(w, blank, literals, is_any, edge_destination(cfg, way.edge));
}

/* Short of a failure, which way turns a value away is a guess, so the other way is kept too. */
static void add_branch(const ClauseWriter *w, BlockId block)
{
    Rejection way = w->rejections[block];
    if (way.edge == NONE || way.is_prefix) {
        return;
    }
    add_way(w, block, way);
    if (way.kind < REJECTION_FAILS) {
        add_way(w, block, (Rejection){REJECTION_NONE, false, way.onward, way.edge});
    }
}

static void add_single(const ClauseWriter *w, OpId op, RejectionKind kind, FoundLiteral found)
{
    GuardClause clause = clause_at(w, op, kind);
    begin_with(w, &clause, &found);
    if (found.literal.left.spelled && (kind != REJECTION_CALL || clause.validates)) {
        g_array_append_val(w->clauses, clause);
    }
}

/* Some assertions return instead, and say so: `g_return_if_fail`. */
static RejectionKind kind_of_failure(const ClauseWriter *w, OpId call)
{
    const Rule *rule = terms_rule(w->terms, call, RULE_VALUE);
    bool asserts = rule && (rule->meaning == MEANING_ASSERTION || rule->meaning == MEANING_REFUSAL);
    return asserts && w->terms->traits->has_raw_pointers &&
                   !strstr(ir_text(w->terms->ir, terms_op(w->terms, call)->name), "return")
               ? REJECTION_ABORTS
               : REJECTION_FAILS;
}

/* Assertions, macros that leave, and helpers that throw. */
static void add_facts_of_calls(const ClauseWriter *w)
{
    const GArray *facts = facts_all(w->terms);
    for (unsigned i = 0; i < facts->len; i++) {
        const Fact *fact = &g_array_index(facts, Fact, i);
        if (fact->edge != NONE || fact->is_opaque ||
            (fact->right && fact->left->kind == TERM_PHI)) {
            continue;
        }
        add_single(w, fact->call, fact->right ? kind_of_failure(w, fact->call) : REJECTION_CALL,
                   literal_read(w->terms, w->forms, fact->left, relation_negated(fact->relation),
                                fact->right));
    }
}

static bool has_clause_on(const ClauseWriter *w, OpId call)
{
    for (unsigned i = w->clauses->len; i-- > 0;) {
        const GuardClause *clause = &g_array_index(w->clauses, GuardClause, i);
        if (clause->call == call || clause->op == call) {
            return true;
        }
    }
    return false;
}

/* A verdict that nobody looks at checks nothing. */
static bool gives_verdict(const ClauseWriter *w, OpId call)
{
    const Call *callee = terms_callee(w->terms, call);
    const Program *program = w->terms->shared->program;
    if (!callee || w->is_consumed[call - w->terms->function->ops.first]) {
        return false;
    }
    const IrFile *ir = program_ir(program, program_function_file(program, callee->callee));
    Range ops = program_function(program, callee->callee)->ops;
    bool gives = false;
    for (const Op *op = &ir->ops.at[ops.first]; op < &ir->ops.at[ops.first + ops.count]; op++) {
        if (op->kind == OP_ABORT) {
            return false;
        }
        gives |= op->kind == OP_RETURN && op->operand_count > 0;
    }
    return gives;
}

static void add_call(const ClauseWriter *w, OpId id)
{
    const Term *result =
        terms_op(w->terms, id)->result == NONE ? NULL : term_stripped(term_result(w->terms, id));
    if (result && result->kind == TERM_ARITHMETIC && result->symbol == SYMBOL_MINIMUM &&
        !op_is_idle(w->terms, id)) {
        const Term *a = result->a->kind == TERM_CONSTANT ? result->b : result->a;
        const Term *b = a == result->a ? result->b : result->a;
        add_single(w, id, REJECTION_CLAMPS,
                   literal_read(w->terms, w->forms, a,
                                b->kind == TERM_CONSTANT ? RELATION_GREATER : RELATION_ANY, b));
    } else if (is_known_check(w, id) && !has_clause_on(w, id) && !gives_verdict(w, id)) {
        ValueForm call = form_of_op(w->forms, id);
        ClauseLiteral literal = {call.form, .relation = RELATION_ANY, .is_result = true};
        add_single(w, id, REJECTION_CALL, (FoundLiteral){literal, call, id});
    }
}

/* `return n <= 16;` is a check if callers take it for one. So is `return validate(n);`. */
static void add_return(const ClauseWriter *w, OpId id)
{
    const Op *op = terms_op(w->terms, id);
    PlaceId value = ir_operand(w->terms->ir, op, MAX(op->operand_count, 1) - 1);
    if (value == NONE || op_returns_failure(w->terms, id, w->refusal)) {
        return;
    }
    TermKind kind = term_unadapted(w->terms, term_read_by(w->terms, value, id))->kind;
    bool is_test = kind == TERM_COMPARISON || kind == TERM_PHI || kind == TERM_ARITHMETIC;
    if (kind != TERM_CALL && !(is_test && w->refusal)) {
        return;
    }
    bool is_any = false;
    g_autoptr(GArray) literals =
        read_condition(w, value, id, w->refusal ? w->refusal : RELATION_ANY, &is_any);
    add_clauses(w, clause_at(w, id, w->refusal ? REJECTION_FAILS : REJECTION_CALL), literals,
                is_any, NONE);
}

static void add_attributes(const ClauseWriter *w)
{
    const IrFile *ir = w->terms->ir;
    const Function *function = w->terms->function;
    for (uint32_t i = 0; i < function->attributes.count; i++) {
        const Attribute *attribute = &ir->attributes.at[function->attributes.first + i];
        Form form = form_of_text(ir_text(ir, attribute->name));
        for (const char *at = ir_text(ir, attribute->arguments); *at; at++) {
            form = g_ascii_isalnum(*at) ? form_join(form, (Form){*at, *at, *at}) : form;
        }
        GuardClause clause = {{{form, .relation = RELATION_ANY}},
                              1,
                              1,
                              REJECTION_ATTRIBUTE,
                              .line = ir_line(ir, function->name_offset),
                              .offset = NONE,
                              .op = NONE,
                              .call = NONE};
        if (name_is_listed(ir_text(ir, attribute->name), WORDS_GUARDING)) {
            g_array_append_val(w->clauses, clause);
        }
    }
}

static bool *find_consumed(TermGraph *terms)
{
    Range ops = terms->function->ops;
    bool *is_consumed = g_new0(bool, ops.count + 1);
    for (OpId id = ops.first; id < ops.first + ops.count; id++) {
        const Op *op = terms_op(terms, id);
        bool consumes = !op_is_idle(terms, id) || op->kind == OP_CONSTRUCT;
        for (unsigned i = 0; consumes && i < op->operand_count; i++) {
            const Term *term = term_unadapted(terms, term_operand(terms, id, i));
            term = term->kind == TERM_MEMBER && term->a ? term_unadapted(terms, term->a) : term;
            is_consumed[term->kind == TERM_CALL ? term->op - ops.first : ops.count] = true;
        }
    }
    return is_consumed;
}

GArray *clauses_write(TermGraph *terms, FormReader *forms, Relation refusal)
{
    g_autofree Rejection *rejections = rejections_find(terms, refusal);
    g_autofree bool *is_consumed = find_consumed(terms);
    ClauseWriter w = {terms,      forms,       refusal,
                      rejections, is_consumed, g_array_new(false, false, sizeof(GuardClause))};
    add_attributes(&w);
    for (BlockId block = 0; block < terms->function->blocks.count; block++) {
        add_branch(&w, block);
    }
    add_facts_of_calls(&w);
    Range ops = terms->function->ops;
    for (OpId id = ops.first + ops.count; id-- > ops.first;) {
        OpKind kind = terms_op(terms, id)->kind;
        if ((kind == OP_CALL || kind == OP_RETURN) &&
            cfg_can_run(terms->cfg, cfg_block_of(terms->cfg, id))) {
            (kind == OP_CALL ? add_call : add_return)(&w, id);
        }
    }
    return w.clauses;
}
