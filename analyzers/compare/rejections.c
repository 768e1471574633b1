#include "analyzers/compare/rejections.h"

#include <string.h>

#include "analyzers/compare/clause_words.h"

#define MAX_EMPTY_BLOCKS 8 /* in a row */
#define MAX_CHAIN 16       /* of branches in one condition */

/* What an early return may do first, such as to fill a buffer or to send a reply. */
#define MAX_LEAVING_WORK 3

/* What is counted among the ops of some blocks. */
typedef enum {
    TALLY_WORK,
    TALLY_RETURNS,
    TALLY_BRANCHES, /* but for those of macros */
    TALLY_REMARKS,
    TALLY_COMPLAINTS,
    TALLY_ENDINGS,
    TALLY_COUNT,
} Tally;

typedef struct {
    TermGraph *terms;
    const Cfg *cfg;
    Relation refusal;
    uint8_t *fates; /* by block: REJECTION_FAILS or _ABORTS if every way on from it does */
    uint32_t (*tallies)[TALLY_COUNT]; /* by number in preorder: of the blocks before */
    Rejection *found;
} RejectionSearch;

static bool is_empty(const Cfg *cfg, BlockId id)
{
    const Block *block = cfg_block(cfg, id);
    return block->ops.count == 0 && block->edges.count == 1;
}

BlockId edge_destination(const Cfg *cfg, uint32_t edge)
{
    BlockId block = cfg_target(cfg, edge);
    for (int i = 0; i < MAX_EMPTY_BLOCKS && is_empty(cfg, block); i++) {
        block = cfg_target(cfg, cfg_block(cfg, block)->edges.first);
    }
    return block;
}

const Predecessor *branch_before(const Cfg *cfg, const Rejection *rejections, BlockId block)
{
    const Predecessor *way = cfg_only_entry(cfg, block);
    for (int i = 0; i < MAX_EMPTY_BLOCKS && way && is_empty(cfg, way->from); i++) {
        way = cfg_only_entry(cfg, way->from);
    }
    return way && rejections[way->from].edge != NONE ? way : NULL;
}

static bool is_entered_from(const Cfg *cfg, BlockId block, BlockId region)
{
    Range incoming = cfg->incoming[block];
    for (uint32_t i = 0; i < incoming.count; i++) {
        if (cfg_dominates(cfg, region, cfg->predecessors[incoming.first + i].from)) {
            return true;
        }
    }
    return false;
}

bool edge_rejoins(const Cfg *cfg, uint32_t edge, uint32_t other)
{
    BlockId region = edge_destination(cfg, edge);
    BlockId block = cfg_target(cfg, other);
    if (region == edge_destination(cfg, other)) {
        return true;
    }
    if (cfg_dominates(cfg, region, block)) { /* `continue` */
        return false;
    }
    for (int i = 0; i < MAX_EMPTY_BLOCKS && !is_entered_from(cfg, block, region); i++) {
        if (!is_empty(cfg, block)) {
            return false;
        }
        block = cfg_target(cfg, cfg_block(cfg, block)->edges.first);
    }
    return true;
}

/* ---- What each block does ---- */

static const char *name_of_place(const TermGraph *terms, PlaceId place)
{
    return place == NONE ? "" : ir_text(terms->ir, terms->ir->places.at[place].name);
}

bool op_is_idle(TermGraph *terms, OpId id)
{
    const Op *op = terms_op(terms, id);
    switch (op->kind) {
    case OP_CALL: {
        const char *name = ir_text(terms->ir, op->name);
        const Rule *rule = terms_rule(terms, id, RULE_VALUE);
        bool measures =
            rule && (rule->meaning == MEANING_LENGTH || rule->meaning == MEANING_SAME ||
                     rule->meaning == MEANING_EMPTINESS || rule->meaning == MEANING_FAILURE);
        return measures || name_is_adapter(name) || name_is_listed(name, WORDS_REPORTING);
    }
    case OP_COPY:
        return terms->ir->places.at[op->result].kind != PLACE_FIELD;
    case OP_ARITH:
        return op->operand_count != 2 || op_is_named(terms->ir, op, "format");
    case OP_LOAD:
        return !terms->traits->has_raw_pointers;
    default:
        return op->kind != OP_STORE && op->kind != OP_INDEX;
    }
}

static bool is_failure(TermGraph *terms, PlaceId place, OpId user, Relation refusal)
{
    const Term *term = term_stripped(term_read_by(terms, place, user));
    const char *name = name_of_place(terms, place);
    if (term->kind == TERM_FAILURE ||
        (terms->ir->places.at[place].kind != PLACE_STRING && name_is_listed(name, WORDS_FAILING))) {
        return true;
    }
    if (term->kind == TERM_CONSTANT) {
        bool is_boolean = g_str_equal(name, "true") || g_str_equal(name, "false");
        refusal = !refusal && is_boolean ? RELATION_EQUAL : refusal;
        return term->number < 0 || relation_holds(refusal, term->number, 0);
    }
    if (term->kind == TERM_ARITHMETIC) { /* -EINVAL */
        return term->symbol == '-' && term->a->kind == TERM_CONSTANT && term->b->kind == TERM_NAME;
    }
    if (term->kind != TERM_CALL) {
        return false;
    }
    g_autoptr(GString) callee = g_string_new(NULL);
    place_spell(terms->ir, ir_operand(terms->ir, terms_op(terms, term->op), 0), callee);
    return !name_is_adapter(ir_text(terms->ir, terms_op(terms, term->op)->name)) &&
           name_is_listed(callee->str, WORDS_FAILING);
}

bool op_returns_failure(TermGraph *terms, OpId id, Relation refusal)
{
    const Op *op = terms_op(terms, id);
    if (op->kind == OP_RETURN && op->operand_count == 0) {
        const Predecessor *way = cfg_only_entry(terms->cfg, cfg_block_of(terms->cfg, id));
        return way && terms->ir->edges.at[way->edge].kind == EDGE_ERROR;
    }
    PlaceId value = ir_operand(terms->ir, op, MAX(op->operand_count, 1) - 1);
    if (op->kind == OP_COPY) { /* an arm of a `match` that is returned */
        return terms->ir->places.at[op->result].kind == PLACE_TEMPORARY &&
               term_read_by(terms, value, id)->kind == TERM_FAILURE;
    }
    return op->kind == OP_RETURN && value != NONE && is_failure(terms, value, id, refusal);
}

/* Whether a call reports something, by a name or with a constant that is in `list`. */
static bool reports(const TermGraph *terms, const Op *call, ClauseWordList list)
{
    const char *name = ir_text(terms->ir, call->name);
    bool is_listed = name_is_listed(name, list);
    for (unsigned i = 0;
         i < call->operand_count && !is_listed && name_is_listed(name, WORDS_REPORTING); i++) {
        PlaceId place = ir_operand(terms->ir, call, i);
        is_listed = g_ascii_isupper(*name_of_place(terms, place)) &&
                    terms->ir->places.at[place].kind != PLACE_STRING &&
                    name_is_listed(name_of_place(terms, place), list);
    }
    return is_listed && !name_is_adapter(name);
}

static RejectionKind fate_of(const RejectionSearch *s, BlockId id)
{
    const Block *block = cfg_block(s->cfg, id);
    if (facts_is_dead_end(s->terms, id)) {
        return REJECTION_ABORTS;
    }
    for (OpId op = block->ops.first; op < block->ops.first + block->ops.count; op++) {
        if (terms_op(s->terms, op)->kind == OP_ABORT) {
            return op_is_named(s->terms->ir, terms_op(s->terms, op), "throw") ? REJECTION_FAILS
                                                                              : REJECTION_ABORTS;
        }
        if (op_returns_failure(s->terms, op, s->refusal)) {
            return REJECTION_FAILS;
        }
    }
    RejectionKind fate = block->edges.count ? REJECTION_ABORTS : REJECTION_NONE;
    for (uint32_t i = 0; i < block->edges.count; i++) {
        uint32_t edge = block->edges.first + i;
        if (s->terms->ir->edges.at[edge].kind != EDGE_ERROR || block->edges.count == 1) {
            fate = MIN(fate, s->fates[cfg_target(s->cfg, edge)]);
        }
    }
    return fate;
}

static void tally_op(TermGraph *terms, OpId id, uint32_t *tally)
{
    const Op *op = terms_op(terms, id);
    tally[TALLY_WORK] += !op_is_idle(terms, id);
    tally[TALLY_RETURNS] += op->kind == OP_RETURN;
    tally[TALLY_BRANCHES] += op->kind == OP_BRANCH && !(op->flags & OP_IN_MACRO);
    if (op->kind == OP_CALL) {
        tally[TALLY_REMARKS] += name_is_listed(ir_text(terms->ir, op->name), WORDS_REMARKING);
        tally[TALLY_COMPLAINTS] += reports(terms, op, WORDS_COMPLAINING);
        tally[TALLY_ENDINGS] += reports(terms, op, WORDS_ENDING);
    }
}

static void survey_blocks(const RejectionSearch *s)
{
    const BlockOrder *order = s->cfg->order;
    for (uint32_t i = order->count; i-- > 0;) {
        BlockId id = order->blocks[i];
        s->fates[id] = fate_of(s, id);
        Range ops = cfg_block(s->cfg, id)->ops;
        for (OpId op = ops.first; op < ops.first + ops.count; op++) {
            tally_op(s->terms, op, s->tallies[s->cfg->subtree[id].first + 1]);
        }
    }
    for (uint32_t i = 0; i <= s->terms->function->blocks.count; i++) {
        for (Tally tally = 0; tally < TALLY_COUNT; tally++) {
            s->tallies[i + 1][tally] += s->tallies[i][tally];
        }
    }
}

/* How many such ops lie in the code that an edge out of `from` leads to. */
static uint32_t count_behind(const RejectionSearch *s, Tally tally, BlockId from, uint32_t edge)
{
    BlockId block = edge_destination(s->cfg, edge);
    Range region = s->cfg->subtree[block];
    return cfg_goes_back(s->cfg, from, block)
               ? 0
               : s->tallies[region.first + region.count][tally] - s->tallies[region.first][tally];
}

/* ---- Branches ---- */

static Rejection two_ways(const RejectionSearch *s, BlockId id)
{
    const Block *block = cfg_block(s->cfg, id);
    Rejection ways = {.edge = NONE, .onward = NONE};
    if (!block->ops.count ||
        terms_op(s->terms, block->ops.first + block->ops.count - 1)->kind != OP_BRANCH) {
        return ways;
    }
    const Edge *edges = &s->terms->ir->edges.at[block->edges.first];
    if (block->edges.count == 2 && edges[0].kind == EDGE_PLAIN && edges[1].kind == EDGE_ERROR) {
        return (Rejection){REJECTION_FAILS, false, block->edges.first + 1, block->edges.first};
    }
    for (uint32_t i = 0; i < block->edges.count; i++) {
        ways.edge = edges[i].kind == EDGE_TRUE ? block->edges.first + i : ways.edge;
        ways.onward = edges[i].kind == EDGE_FALSE ? block->edges.first + i : ways.onward;
    }
    ways.edge = ways.onward == NONE ? NONE : ways.edge;
    return ways;
}

static bool goes_round(const RejectionSearch *s, BlockId id, uint32_t stays, uint32_t leaves)
{
    const Cfg *cfg = s->cfg;
    if (cfg->order->is_loop_header[id]) {
        return is_entered_from(cfg, id, cfg_target(cfg, stays)) &&
               !is_entered_from(cfg, id, cfg_target(cfg, leaves));
    }
    const Predecessor *way = branch_before(cfg, s->found, id);
    return way && s->found[way->from].kind == REJECTION_SKIPS &&
           edge_destination(cfg, s->found[way->from].edge) == edge_destination(cfg, leaves);
}

/* Whether the block that an edge leads to assigns what the branch of `id` has compared. */
static bool assigns_tested(const RejectionSearch *s, BlockId id, uint32_t edge)
{
    const IrFile *ir = s->terms->ir;
    Range tests = cfg_block(s->cfg, id)->ops;
    Range ops = cfg_block(s->cfg, edge_destination(s->cfg, edge))->ops;
    if (tests.count < 2 || ops.count == 0) {
        return false;
    }
    const Op *test = &ir->ops.at[tests.first + tests.count - 2];
    const Op *last = &ir->ops.at[ops.first + ops.count - 1];
    return test->kind == OP_COMPARE && last->kind == OP_COPY &&
           strpbrk(ir_text(ir, test->name), "<>") &&
           (last->result == ir_operand(ir, test, 0) || last->result == ir_operand(ir, test, 1));
}

/* What a way that does little but report says of itself: `{ warn("too long"); goto out; }`. */
static RejectionKind kind_by_report(const RejectionSearch *s, BlockId id, uint32_t edge,
                                    uint32_t other)
{
    Range ops = cfg_block(s->cfg, id)->ops;
    if (terms_op(s->terms, ops.first + ops.count - 1)->flags & OP_IN_MACRO ||
        count_behind(s, TALLY_BRANCHES, id, edge) ||
        count_behind(s, TALLY_WORK, id, edge) > MAX_LEAVING_WORK ||
        edge_rejoins(s->cfg, other, edge)) {
        return REJECTION_NONE;
    }
    if (count_behind(s, TALLY_ENDINGS, id, edge)) {
        return REJECTION_ABORTS;
    }
    if (edge_rejoins(s->cfg, edge, other)) {
        return REJECTION_NONE;
    }
    if (count_behind(s, TALLY_COMPLAINTS, id, edge)) {
        return REJECTION_FAILS;
    }
    return count_behind(s, TALLY_REMARKS, id, edge) ? REJECTION_LEAVES : REJECTION_NONE;
}

/* What happens by `edge`, if that is the way that turns away. */
static RejectionKind kind_by(const RejectionSearch *s, BlockId id, uint32_t edge, uint32_t other)
{
    const Cfg *cfg = s->cfg;
    RejectionKind fate = s->fates[cfg_target(cfg, edge)];
    if (fate && !s->fates[cfg_target(cfg, other)]) {
        return fate;
    }
    if (!fate && s->fates[cfg_target(cfg, other)]) {
        return REJECTION_NONE;
    }
    if (edge_rejoins(cfg, edge, other)) {
        return assigns_tested(s, id, edge) ? REJECTION_CLAMPS : REJECTION_NONE;
    }
    uint32_t work = count_behind(s, TALLY_WORK, id, edge);
    uint32_t other_work = count_behind(s, TALLY_WORK, id, other);
    if (edge_rejoins(cfg, other, edge)) {
        return other_work && !assigns_tested(s, id, other) ? REJECTION_SKIPS : REJECTION_NONE;
    }
    if (goes_round(s, id, other, edge)) {
        return REJECTION_SKIPS;
    }
    Range ops = cfg_block(cfg, edge_destination(cfg, edge))->ops;
    Range other_ops = cfg_block(cfg, edge_destination(cfg, other))->ops;
    bool returns_early = ops.first < other_ops.first && work <= MAX_LEAVING_WORK &&
                         count_behind(s, TALLY_RETURNS, id, edge) == 1;
    return (work == 0 && other_work > 0) || returns_early ? MAX(REJECTION_LEAVES, fate)
                                                          : REJECTION_NONE;
}

static Rejection classify(const RejectionSearch *s, BlockId id)
{
    Rejection ways = two_ways(s, id);
    if (ways.edge == NONE || ways.kind) {
        return ways;
    }
    Rejection first = {kind_by(s, id, ways.edge, ways.onward), false, ways.edge, ways.onward};
    Rejection second = {kind_by(s, id, ways.onward, ways.edge), false, ways.onward, ways.edge};
    Rejection found = second.kind > first.kind ? second : first;
    if (found.kind >= REJECTION_FAILS) {
        return found;
    }
    first.kind = kind_by_report(s, id, first.edge, first.onward);
    second.kind = kind_by_report(s, id, second.edge, second.onward);
    Rejection reported = second.kind > first.kind ? second : first;
    return first.kind != second.kind && reported.kind > found.kind ? reported : found;
}

/* In `a || b` and `a && b`, it is `b` that shows what the condition is for. */
static void settle_chain(const RejectionSearch *s, BlockId last)
{
    Rejection end = s->found[last];
    const Predecessor *way = branch_before(s->cfg, s->found, last);
    for (int i = 0; way && i < MAX_CHAIN; i++, way = branch_before(s->cfg, s->found, way->from)) {
        Rejection *earlier = &s->found[way->from];
        uint32_t aside = earlier->edge == way->edge ? earlier->onward : earlier->edge;
        if (edge_destination(s->cfg, aside) == edge_destination(s->cfg, end.edge)) {
            *earlier = (Rejection){end.kind, false, aside, way->edge};
        } else if (edge_destination(s->cfg, aside) == edge_destination(s->cfg, end.onward)) {
            earlier->is_prefix = true;
        } else {
            return;
        }
    }
}

Rejection *rejections_find(TermGraph *terms, Relation refusal)
{
    uint32_t count = terms->function->blocks.count;
    g_autofree uint8_t *fates = g_new0(uint8_t, count);
    g_autofree void *tallies = g_new0(uint32_t, (size_t)(count + 2) * TALLY_COUNT);
    RejectionSearch s = {terms, terms->cfg, refusal, fates, tallies, g_new(Rejection, count)};
    for (BlockId id = 0; id < count; id++) {
        s.found[id] = (Rejection){.edge = NONE};
    }
    survey_blocks(&s);
    const BlockOrder *order = s.cfg->order;
    for (uint32_t i = 0; i < order->count; i++) {
        s.found[order->blocks[i]] = classify(&s, order->blocks[i]);
    }
    for (uint32_t i = order->count; i-- > 0;) {
        if (s.found[order->blocks[i]].kind && !s.found[order->blocks[i]].is_prefix) {
            settle_chain(&s, order->blocks[i]);
        }
    }
    return s.found;
}
