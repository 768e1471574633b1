/* The outcomes of a function's branches and assertions, as relations between terms. */
#include "analyzers/dataflow/values/terms.h"

#define MAX_PART_DEPTH 5 /* of operators between a tested term and one that the test limits */
#define MAX_TRUTH_DEPTH 6
#define MAX_FATAL_BLOCKS 16
#define MAX_FATAL_DEPTH 3
#define MAX_WALK 512 /* dominators that are searched for what is known */

typedef struct {
    TermGraph *terms;
    Fact where; /* the op, block, edge and call of the facts to come */
    GArray *out;
} FactWriter;

static void add_fact(FactWriter *w, const Term *left, Relation relation, const Term *right)
{
    Fact fact = w->where;
    fact.left = left;
    fact.relation = relation;
    fact.right = right;
    g_array_append_val(w->out, fact);
}

static void add_truth(FactWriter *w, const Term *term, bool holds, int depth);

static void add_relation(FactWriter *w, const Term *left, Relation relation, const Term *right,
                         int depth)
{
    bool tests_truth = right->kind == TERM_CONSTANT && right->number == 0 &&
                       (relation == RELATION_EQUAL || relation == RELATION_UNEQUAL);
    if (tests_truth) {
        add_truth(w, left, relation == RELATION_UNEQUAL, depth + 1);
    } else if (left->kind == TERM_CONSTANT) {
        add_fact(w, right, relation_mirrored(relation), left);
    } else {
        add_fact(w, left, relation, right);
    }
}

static void add_truth(FactWriter *w, const Term *term, bool holds, int depth)
{
    const Term *bare = term_stripped(term);
    if (depth > MAX_TRUTH_DEPTH) {
        return;
    }
    if (bare->kind == TERM_COMPARISON) {
        Relation relation = bare->number;
        add_relation(w, bare->a, holds ? relation : relation_negated(relation), bare->b, depth);
    } else if (bare->kind == TERM_ARITHMETIC && bare->symbol == (holds ? SYMBOL_AND : SYMBOL_OR)) {
        add_truth(w, bare->a, holds, depth + 1);
        add_truth(w, bare->b, holds, depth + 1);
    } else {
        add_fact(w, term, holds ? RELATION_UNEQUAL : RELATION_EQUAL, term_constant(w->terms, 0));
    }
}

/* `if let Some(n) = ...` and `Ok(n) =>` are branches on the value too, and say nothing of n. */
static bool is_wrapper_test(TermGraph *terms, const Outcome *outcome, const Term *left)
{
    const Op *op = ssa_definition(terms->ssa, outcome->left, outcome->op);
    const Rule *rule = op ? terms_rule(terms, op - terms->ir->ops.at, RULE_VALUE) : NULL;
    return !terms->traits->has_raw_pointers && rule && left->kind != TERM_COMPARISON &&
           rule->meaning != MEANING_MEMBERSHIP && rule->meaning != MEANING_LENGTH;
}

static void add_outcome(FactWriter *w, const Outcome *outcome)
{
    TermGraph *terms = w->terms;
    const Term *left = term_read_by(terms, outcome->left, outcome->op);
    const Term *right = term_read_by(terms, outcome->right, outcome->op);
    w->where.op = outcome->op;
    if (outcome->kind == OUTCOME_COMPARED || outcome->kind == OUTCOME_CASE) {
        add_relation(w, left, outcome->relation, right, 0);
    } else if (outcome->kind == OUTCOME_MEMBER && outcome->relation == RELATION_EQUAL) {
        add_fact(w, left, RELATION_EQUAL, term_make(terms, (Term){TERM_ELEMENT, .a = right}));
    } else if (outcome->kind == OUTCOME_TRUTH && !is_wrapper_test(terms, outcome, left)) {
        add_truth(w, left, outcome->relation == RELATION_UNEQUAL, 0);
    } else if (outcome->kind != OUTCOME_MEMBER && left->kind == TERM_CALL) {
        add_fact(w, left, RELATION_ANY, NULL);
    }
}

static void add_place_truth(FactWriter *w, PlaceId place, OpId user, Relation relation)
{
    Outcomes outcomes = {0};
    outcomes_of_truth(w->terms->ssa, w->terms->ir, place, user, relation, &outcomes);
    for (unsigned i = 0; i < outcomes.count; i++) {
        add_outcome(w, &outcomes.at[i]);
    }
}

void facts_of_truth(TermGraph *terms, PlaceId place, OpId user, Relation relation, GArray *out)
{
    Fact where = {.block = cfg_block_of(terms->cfg, user), .edge = NONE, .call = user};
    add_place_truth(&(FactWriter){terms, where, out}, place, user, relation);
}

/* ---- Calls that return only if something holds ---- */

static void add_macro_facts(FactWriter *w, OpId id, const char *macro)
{
    TermGraph *terms = w->terms;
    const Op *call = terms_op(terms, id);
    const Term *exit = term_of_macro_exit(terms, id, macro);
    if (exit) {
        add_truth(w, exit, false, 0);
    }
    for (unsigned i = 1; i < call->operand_count; i++) {
        const Term *argument = term_operand(terms, id, i);
        PlaceId place = call_operand(terms->ir, call, i);
        bool is_negated = exit && exit->kind == TERM_COMPARISON && exit->a == argument &&
                          exit->number == RELATION_EQUAL && exit->b == term_constant(terms, 0);
        if (argument->kind == TERM_PHI && (exit == argument || is_negated)) { /* NEED(a && b) */
            add_place_truth(w, place, id, is_negated ? RELATION_UNEQUAL : RELATION_EQUAL);
        } else if (!exit) {
            w->where.is_opaque = true;
            bool is_comparison = argument->kind == TERM_COMPARISON;
            add_fact(w, is_comparison ? argument->a : argument, RELATION_ANY, NULL);
            if (is_comparison) {
                add_fact(w, argument->b, RELATION_ANY, NULL);
            }
            w->where.is_opaque = false;
        }
    }
}

static bool block_aborts(const IrFile *ir, BlockId block)
{
    Range ops = ir->blocks.at[block].ops;
    return ops.count && ir->ops.at[ops.first + ops.count - 1].kind == OP_ABORT;
}

/* For a helper such as `require(ok)`: what its parameter is on return. RELATION_ANY if anything. */
static Relation required_truth(const IrFile *ir, const Function *helper, uint32_t parameter)
{
    const Block *entry = &ir->blocks.at[helper->blocks.first];
    const Op *branch =
        entry->ops.count ? &ir->ops.at[entry->ops.first + entry->ops.count - 1] : NULL;
    if (!branch || branch->kind != OP_BRANCH ||
        ir_operand(ir, branch, 0) != helper->places.first + parameter) {
        return RELATION_ANY;
    }
    for (uint32_t i = 0; i < entry->edges.count; i++) {
        const Edge *edge = &ir->edges.at[entry->edges.first + i];
        if (block_aborts(ir, edge->target)) {
            return edge->kind == EDGE_TRUE ? RELATION_EQUAL : RELATION_UNEQUAL;
        }
    }
    return RELATION_ANY;
}

static void add_helper_facts(FactWriter *w, const Call *call)
{
    const Program *program = w->terms->shared->program;
    const IrFile *ir = program_ir(program, program_function_file(program, call->callee));
    const Function *helper = program_function(program, call->callee);
    bool aborts = false;
    for (uint32_t i = 0; i < helper->blocks.count && !aborts; i++) {
        aborts = block_aborts(ir, helper->blocks.first + i);
    }
    if (!aborts || terms_op(w->terms, call->op)->result == NONE) {
        return;
    }
    add_fact(w, term_result(w->terms, call->op), RELATION_ANY, NULL);
    for (uint32_t i = 0; i < helper->parameter_count; i++) {
        Relation relation = required_truth(ir, helper, i);
        if (relation != RELATION_ANY) {
            add_place_truth(w, program_call_argument(program, call, i), call->op, relation);
        }
    }
}

static void add_call_facts(FactWriter *w, OpId id)
{
    TermGraph *terms = w->terms;
    const Op *op = terms_op(terms, id);
    const Rule *rule = terms_rule(terms, id, RULE_VALUE);
    w->where.op = w->where.call = id;
    if (rule && (rule->meaning == MEANING_ASSERTION || rule->meaning == MEANING_REFUSAL)) {
        add_place_truth(w, call_operand(terms->ir, op, 1), id,
                        rule->meaning == MEANING_ASSERTION ? RELATION_UNEQUAL : RELATION_EQUAL);
        return;
    }
    const Call *call = op->operand_count > 1 ? terms_callee(terms, id) : NULL;
    const char *macro = call || rule ? NULL
                                     : declared_macro(terms->shared->declarations, terms->ir,
                                                      ir_text(terms->ir, op->name));
    if (call) {
        add_helper_facts(w, call);
    } else if (macro && macro_may_leave(macro)) {
        add_macro_facts(w, id, macro);
    }
}

/* Whether every way through a function ends in an abort, or in a call of another such function. */
static bool never_returns(const Program *program, FunctionId id, int depth)
{
    const IrFile *ir = program_ir(program, program_function_file(program, id));
    const Function *function = program_function(program, id);
    if (function->blocks.count > MAX_FATAL_BLOCKS || !function->ops.count ||
        depth == MAX_FATAL_DEPTH) {
        return false;
    }
    g_autoptr(BlockOrder) order = block_order_new(ir, function);
    for (uint32_t i = 0; i < order->count; i++) {
        BlockId block = function->blocks.first + order->blocks[i];
        Range ops = ir->blocks.at[block].ops;
        if (ir->blocks.at[block].edges.count || block_aborts(ir, block)) {
            continue;
        }
        Calls last =
            ops.count ? program_calls_at(program, id, ops.first + ops.count - 1) : (Calls){0};
        if (!last.count || last.at[0].kind != CALL_EXACT ||
            !never_returns(program, last.at[0].callee, depth + 1)) {
            return false;
        }
    }
    return true;
}

/* `if (n > size) fatal("too long");` */
static bool ends_in_fatal_call(const TermGraph *terms, const Block *block)
{
    OpId last = block->ops.first + block->ops.count - 1;
    const Call *call = block->ops.count && terms_op(terms, last)->kind == OP_CALL
                           ? terms_callee(terms, last)
                           : NULL;
    return call && call->kind == CALL_EXACT &&
           never_returns(terms->shared->program, call->callee, 0);
}

static void add_block_facts(TermGraph *terms, BlockId id)
{
    const Block *block = cfg_block(terms->cfg, id);
    FactWriter w = {terms, {.block = id, .edge = NONE}, terms->facts};
    uint32_t first = terms->facts->len;
    for (OpId op = block->ops.first; op < block->ops.first + block->ops.count; op++) {
        if (terms_op(terms, op)->kind == OP_CALL) {
            add_call_facts(&w, op);
        }
    }
    w.where.call = NONE;
    for (uint32_t i = 0; i < block->edges.count; i++) {
        Outcomes outcomes = {0};
        w.where.edge = block->edges.first + i;
        outcomes_of_edge(terms->ssa, terms->ir, block, &terms->ir->edges.at[w.where.edge],
                         &outcomes);
        for (unsigned j = 0; j < outcomes.count; j++) {
            add_outcome(&w, &outcomes.at[j]);
        }
    }
    terms->is_dead_end[id] = ends_in_fatal_call(terms, block);
    terms->block_facts[id] = (Range){first, terms->facts->len - first};
}

/* ---- Which facts bear on which terms ---- */

static bool passes_limits(const Term *term)
{
    if (term->kind != TERM_ARITHMETIC) {
        return term->kind == TERM_CONVERSION;
    }
    if (term->symbol == '&') { /* rounding down */
        return term->b->kind == TERM_CONSTANT
                   ? term->b->number < 0
                   : term->b->kind == TERM_ARITHMETIC && term->b->symbol == '-' &&
                         term->b->a->kind == TERM_CONSTANT;
    }
    return term->symbol != '%' && term->symbol != '^' && term->symbol != SYMBOL_MINIMUM &&
           term->symbol != SYMBOL_AND && term->symbol != SYMBOL_OR;
}

static bool is_part(const Term *part, const Term *whole, int depth)
{
    return whole && (part == whole ||
                     (depth < MAX_PART_DEPTH && passes_limits(whole) &&
                      (is_part(part, whole->a, depth + 1) || is_part(part, whole->b, depth + 1))));
}

bool term_is_limited_by(const Term *part, const Term *whole)
{
    return is_part(part, whole, 0);
}

typedef struct {
    const Fact *fact;
    uint32_t previous; /* of the same term, plus one; or 0 */
} FactMention;

static const FactMention *mention_at(const TermGraph *terms, uint32_t position)
{
    return &g_array_index(terms->mentions, FactMention, position - 1);
}

static void add_mentions(TermGraph *terms, const Fact *fact, const Term *term, int depth)
{
    if (!term || term->kind == TERM_CONSTANT) {
        return;
    }
    if (!term->last_mention || mention_at(terms, term->last_mention)->fact != fact) {
        FactMention mention = {fact, term->last_mention};
        ((Term *)term)->last_mention = g_array_append_val(terms->mentions, mention)->len;
    }
    if (depth < MAX_PART_DEPTH && passes_limits(term)) {
        add_mentions(terms, fact, term->a, depth + 1);
        add_mentions(terms, fact, term->b, depth + 1);
    }
}

const Term *fact_call(const Fact *fact)
{
    const Term *term = term_stripped(fact->left);
    if (term->kind == TERM_MEMBER && term->a && g_ascii_isdigit(*term->name)) { /* n, err := f() */
        term = term->a;
    }
    return term->kind == TERM_CALL && !fact->is_opaque ? term : NULL;
}

static void index_fact(TermGraph *terms, const Fact *fact)
{
    add_mentions(terms, fact, fact->left, 0);
    add_mentions(terms, fact, fact->right, 0);
    const Term *call = fact_call(fact);
    if (!call || !terms_callee(terms, call->op)) {
        return;
    }
    for (unsigned i = 0; i < terms_op(terms, call->op)->operand_count; i++) {
        const Term *argument = term_operand(terms, call->op, i);
        add_mentions(terms, fact, argument->kind == TERM_ADDRESS ? argument->a : argument, 0);
        if (argument->input && !number_is_integer(argument->type) &&
            !terms->traits->has_raw_pointers) {
            add_mentions(terms, fact, term_length(terms, argument), 0);
        }
    }
}

const GArray *facts_all(TermGraph *terms)
{
    if (terms->facts) {
        return terms->facts;
    }
    terms->facts = g_array_sized_new(false, false, sizeof(Fact), terms->function->blocks.count);
    terms->block_facts = g_new0(Range, terms->function->blocks.count);
    terms->is_dead_end = g_new0(bool, terms->function->blocks.count);
    terms->mentions =
        g_array_sized_new(false, false, sizeof(FactMention), terms->function->blocks.count);
    for (uint32_t i = 0; i < terms->cfg->order->count; i++) {
        add_block_facts(terms, terms->cfg->order->blocks[i]);
    }
    for (unsigned i = 0; i < terms->facts->len; i++) {
        index_fact(terms, &g_array_index(terms->facts, Fact, i));
    }
    return terms->facts;
}

const Fact *facts_of_block(TermGraph *terms, BlockId block, uint32_t *out_count)
{
    const GArray *facts = facts_all(terms);
    *out_count = terms->block_facts[block].count;
    return *out_count ? &g_array_index(facts, Fact, terms->block_facts[block].first) : NULL;
}

static int compare_addresses(const void *left, const void *right)
{
    const Fact *a = *(const Fact *const *)left;
    const Fact *b = *(const Fact *const *)right;
    return (a > b) - (a < b);
}

const GPtrArray *facts_about(TermGraph *terms, const Term *term)
{
    facts_all(terms);
    if (term && term->last_mention && !term->facts) {
        GPtrArray *facts = ((Term *)term)->facts = g_ptr_array_new();
        for (uint32_t at = term->last_mention; at; at = mention_at(terms, at)->previous) {
            g_ptr_array_add(facts, (Fact *)mention_at(terms, at)->fact);
        }
        g_ptr_array_sort(facts, compare_addresses);
    }
    return term ? term->facts : NULL;
}

/* ---- What holds at a point ---- */

/* A macro that tests its argument is often given a constant: `RETURN_IF_FAILED(E_TOO_LONG)`. */
static bool is_never_so(const Fact *fact)
{
    const Term *left = term_stripped(fact->left);
    return fact->right && left->kind == TERM_CONSTANT && fact->right->kind == TERM_CONSTANT &&
           !relation_holds(fact->relation, left->number, fact->right->number);
}

bool facts_is_dead_end(TermGraph *terms, BlockId block)
{
    facts_all(terms);
    return terms->is_dead_end[block];
}

bool facts_rule_out(TermGraph *terms, const KnownFacts *known, const Predecessor *way)
{
    uint32_t count = 0;
    const Fact *facts = facts_of_block(terms, way->from, &count);
    if (terms->is_dead_end[way->from] && terms->ir->edges.at[way->edge].kind != EDGE_ERROR) {
        return true;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (facts[i].edge == way->edge && is_never_so(&facts[i])) {
            return true;
        }
        for (unsigned j = 0; facts[i].edge == way->edge && j < known->count; j++) {
            const Fact *other = known->at[j];
            if (other->left == facts[i].left && other->right == facts[i].right &&
                !(other->relation & facts[i].relation)) {
                return true;
            }
        }
    }
    return false;
}

/* The one way into a block that agrees with what is known after it, or NULL. */
static const Predecessor *only_possible_entry(TermGraph *terms, BlockId block,
                                              const KnownFacts *known)
{
    const Predecessor *found = NULL;
    for (uint32_t i = 0; i < terms->cfg->incoming[block].count; i++) {
        const Predecessor *way = &terms->cfg->predecessors[terms->cfg->incoming[block].first + i];
        if (cfg_goes_back(terms->cfg, way->from, block) ||
            (terms->cfg->incoming[block].count > 1 && facts_rule_out(terms, known, way))) {
            continue;
        }
        if (found) {
            return NULL;
        }
        found = way;
    }
    return found;
}

void facts_known(TermGraph *terms, CodePoint point, uint32_t edge, KnownFacts *out)
{
    out->count = 0;
    for (int i = 0; i < MAX_WALK && point.block != NONE && out->count < G_N_ELEMENTS(out->at);
         i++) {
        uint32_t count = 0;
        const Fact *facts = facts_of_block(terms, point.block, &count);
        for (uint32_t j = 0; j < count && out->count < G_N_ELEMENTS(out->at); j++) {
            if (facts[j].edge == NONE ? facts[j].call < point.before : facts[j].edge == edge) {
                out->at[out->count++] = &facts[j];
            }
        }
        const Predecessor *way = only_possible_entry(terms, point.block, out);
        point = (CodePoint){way ? way->from : terms->cfg->dominator[point.block], NONE};
        edge = way ? way->edge : NONE;
    }
}
