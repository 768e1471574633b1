#include "analyzers/compare/weakening.h"

#include "analyzers/compare/gains.h"
#include "analyzers/compare/pairing.h"

typedef struct {
    const Knowledge *then, *now;
    const Analysis *analysis;
    ClauseReader *reader;
    GHashTable *gains;  /* see gains_find() */
    GHashTable *fields; /* a set of hashes of names; made on first use */
    GArray *found;
} WeakeningSearch;

/* One function, as it was and as it is. */
typedef struct {
    const KnownFunction *old, *current;
    const KnownClause *old_clauses;
    GArray *clauses; /* of GuardClause: its own, and those of its helpers */
} FunctionPair;

static const ClauseUse *uses_in(const Knowledge *knowledge, const KnownFunction *function)
{
    return &g_array_index(knowledge->uses, ClauseUse, function->uses.first);
}

/* ---- What is left of a clause's subject ---- */

static bool has_field(WeakeningSearch *s, uint32_t name)
{
    const Program *program = s->analysis->program;
    if (!s->fields) {
        s->fields = g_hash_table_new(NULL, NULL);
        for (FieldId field = 0; field < program_field_count(program); field++) {
            const char *dot = strrchr(program_field_name(program, field), '.');
            g_hash_table_add(s->fields, GUINT_TO_POINTER(dot ? form_of_text(dot + 1).spelled : 0));
        }
    }
    return g_hash_table_contains(s->fields, GUINT_TO_POINTER(name));
}

/* `root` is the spelled form of a variable in the subject, or 0. */
static bool remains_by(WeakeningSearch *s, const FunctionPair *pair, const GuardClause *old,
                       uint32_t root)
{
    const GArray *roots = clauses_of(s->reader, pair->current->id)->roots;
    bool has_root = !root;
    for (unsigned i = 0; !has_root && i < roots->len; i++) {
        has_root = g_array_index(roots, Form, i).spelled == root;
    }
    return has_root && (!old->subject.field || has_field(s, old->subject.field));
}

static bool subject_remains(WeakeningSearch *s, const FunctionPair *pair, const GuardClause *old)
{
    return remains_by(s, pair, old, old->subject.root.spelled);
}

/* ---- Clauses ---- */

static bool was_called(const WeakeningSearch *s, const FunctionPair *pair, OpId call)
{
    Form form = clauses_form_of_op(s->reader, pair->current->id, call).form;
    for (uint32_t i = 0; i < pair->old->uses.count; i++) {
        if (uses_in(s->then, pair->old)[i].form.spelled == form.spelled) {
            return true;
        }
    }
    return false;
}

/* What a helper gains under an old call counts as moved. */
static bool is_new_here(const WeakeningSearch *s, const FunctionPair *pair,
                        const GuardClause *clause)
{
    return !clause_was_there(s->then, pair->old, clause) &&
           !(clause->is_helpers && was_called(s, pair, clause->call));
}

/* `p->size > 16` and `size_of(p) > 16`. */
static bool differs_by_accessor(const GuardClause *a, const GuardClause *b)
{
    const ClauseLiteral *x = &a->literals[0];
    const ClauseLiteral *y = &b->literals[0];
    return a->required == 1 && b->required == 1 && x->relation == y->relation &&
           x->offset == y->offset && x->right.spelled == y->right.spelled &&
           (x->offset || x->right.spelled) && a->subject.root.spelled &&
           a->subject.root.spelled == b->subject.root.spelled &&
           MIN(x->left_kind, y->left_kind) == TERM_MEMBER &&
           MAX(x->left_kind, y->left_kind) == TERM_CALL;
}

/* Of const GuardClause *: those of today that turn away all that `old` did. */
static GPtrArray *find_covers(WeakeningSearch *s, const FunctionPair *pair, const GuardClause *old)
{
    Likeness likeness = subject_remains(s, pair, old) ? LIKENESS_AGREES : LIKENESS_OUTLINE;
    GPtrArray *covers = g_ptr_array_new();
    for (unsigned i = 0; i < pair->clauses->len; i++) {
        const GuardClause *clause = &g_array_index(pair->clauses, GuardClause, i);
        bool is_result =
            old->literals[0].is_result && clause->literals[0].is_result && !clause->is_helpers;
        if (clause_covers(clause, old, clause->is_helpers ? LIKENESS_AGREES : LIKENESS_SPELLED) ||
            ((clause_covers(clause, old, is_result ? LIKENESS_OUTLINE : likeness) ||
              differs_by_accessor(clause, old)) &&
             is_new_here(s, pair, clause))) {
            g_ptr_array_add(covers, (GuardClause *)clause);
        }
    }
    return covers;
}

static bool any_guards(const WeakeningSearch *s, const FunctionPair *pair, const GPtrArray *covers,
                       OpId op)
{
    for (unsigned i = 0; i < covers->len; i++) {
        const GuardClause *cover = covers->pdata[i];
        /* What a helper merely skips is its own work, and not its caller's. */
        bool reaches_here = !cover->is_helpers || cover->kind >= REJECTION_LEAVES;
        if (cover->call == op ||
            (reaches_here && clause_guards(s->reader, pair->current->id, cover, op))) {
            return true;
        }
    }
    return false;
}

/* The set of the old uses that `old`, or a clause as strict, guarded. */
static GHashTable *guarded_then(const WeakeningSearch *s, const FunctionPair *pair,
                                const GuardClause *old)
{
    GHashTable *guarded = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < pair->old->clauses.count; i++) {
        const KnownClause *other = &pair->old_clauses[i];
        uint32_t count =
            clause_covers(&other->clause, old, LIKENESS_SPELLED) ? other->guarded.count : 0;
        for (uint32_t j = 0; j < count; j++) {
            g_hash_table_add(guarded, GUINT_TO_POINTER(g_array_index(s->then->guarded, uint32_t,
                                                                     other->guarded.first + j)));
        }
    }
    return guarded;
}

/* Adds today's uses that are like `use` and unguarded, if there are more of those than there were
 * and fewer guarded ones. */
static void add_exposed(const WeakeningSearch *s, const FunctionPair *pair, const ClauseUse *use,
                        GHashTable *guarded, const GPtrArray *covers, GArray *exposed)
{
    int before[2] = {0};
    for (uint32_t i = 0; i < pair->old->uses.count; i++) {
        bool was_guarded =
            g_hash_table_contains(guarded, GUINT_TO_POINTER(pair->old->uses.first + i));
        before[was_guarded] += forms_agree(uses_in(s->then, pair->old)[i].form, use->form);
    }
    int after[2] = {0};
    unsigned length = exposed->len;
    for (uint32_t i = 0; i < pair->current->uses.count; i++) {
        const ClauseUse *today = &uses_in(s->now, pair->current)[i];
        if (forms_agree(today->form, use->form)) {
            bool is_guarded = any_guards(s, pair, covers, today->op);
            after[is_guarded]++;
            g_array_append_vals(exposed, &today->op, !is_guarded);
        }
    }
    if (after[false] <= before[false] || after[true] >= before[true]) {
        g_array_set_size(exposed, length);
    }
}

/* Fills `exposed` and `is_verdict`. Returns whether a return has lost the clause's protection. */
static bool find_exposed(const WeakeningSearch *s, const FunctionPair *pair, const KnownClause *old,
                         const GPtrArray *covers, Weakening *out)
{
    g_autoptr(GHashTable) guarded = guarded_then(s, pair, &old->clause);
    g_autoptr(GArray) returns = g_array_new(false, false, sizeof(OpId));
    out->is_verdict = true;
    for (uint32_t i = 0; i < old->guarded.count; i++) {
        uint32_t position = g_array_index(s->then->guarded, uint32_t, old->guarded.first + i);
        const ClauseUse *use = &g_array_index(s->then->uses, ClauseUse, position);
        out->is_verdict &= use->is_return;
        add_exposed(s, pair, use, guarded, covers, use->is_return ? returns : out->exposed);
    }
    return returns->len > 0;
}

/* A call of a validator is not missed if all that the validator tested is still tested. */
static bool is_inlined(WeakeningSearch *s, const FunctionPair *pair, const GuardClause *call)
{
    unsigned count = 0;
    for (uint32_t i = 0; call->validates && i < pair->old->clauses.count; i++) {
        const GuardClause *inner = &pair->old_clauses[i].clause;
        if (inner->is_helpers && inner->call == call->call && inner->kind >= REJECTION_LEAVES &&
            !inner->literals[0].is_result) {
            g_autoptr(GPtrArray) covers = find_covers(s, pair, inner);
            if (covers->len == 0 &&
                !gains_have_near(s->gains, s->analysis->program, pair->current->id, inner)) {
                return false;
            }
            count++;
        }
    }
    return count > 0;
}

static bool is_order(const GuardClause *clause)
{
    Relation relation = clause->literals[0].relation;
    return relation == RELATION_AT_MOST || relation == RELATION_AT_LEAST;
}

/* An unsigned flag is also at most 0, or at least 1. */
static bool has_bound(const GuardClause *clause)
{
    return is_order(clause) &&
           (clause->literals[0].right.spelled || ABS(clause->literals[0].offset) > 1);
}

static bool is_on_input(const GuardClause *old)
{
    bool is_input = old->subject.sources & VALUE_INPUT;
    switch ((RejectionKind)old->kind) {
    case REJECTION_NONE:
        return false;
    case REJECTION_ATTRIBUTE:
        return true;
    case REJECTION_ABORTS:
        return is_input;
    case REJECTION_SKIPS: /* `if (options->verbose)` chooses work, and turns nothing away */
        return is_input || old->validates ||
               (old->subject.sources & VALUE_ARGUMENT && (!old->subject.field || has_bound(old)));
    case REJECTION_FAILS:
        return is_input || old->subject.sources || old->validates;
    default:
        return is_input || old->subject.sources & VALUE_ARGUMENT || old->validates;
    }
}

static bool is_tested(const WeakeningSearch *s, const FunctionPair *pair, OpId call)
{
    for (unsigned i = 0; i < pair->clauses->len; i++) {
        const GuardClause *clause = &g_array_index(pair->clauses, GuardClause, i);
        if (clause->call == call && !clause->is_helpers) {
            return true;
        }
    }
    return clauses_branch_on(s->reader, pair->current->id, call);
}

/* Whether the call whose result a clause tested is still made, and no longer tested. */
static bool call_remains(const WeakeningSearch *s, const FunctionPair *pair, const GuardClause *old,
                         const GArray *exposed)
{
    for (uint32_t i = 0; i < pair->current->uses.count; i++) {
        const ClauseUse *use = &uses_in(s->now, pair->current)[i];
        if (forms_agree(use->form, old->literals[0].left) && !is_tested(s, pair, use->op)) {
            return old->kind == REJECTION_FAILS || exposed->len > 0;
        }
    }
    return false;
}

static void describe_remnant(const ClauseLiteral *old, const ClauseLiteral *left, Weakening *out)
{
    bool has_same_sides = literals_shared_sides(old, left) == 2;
    out->kind = has_same_sides ? WEAKENING_LOOSENED : WEAKENING_REPLACED;
    out->is_reversed = old->left.spelled == left->left.spelled && old->relation != left->relation;
    out->is_by_one =
        has_same_sides && !out->is_reversed && ABS(ABS(old->offset) - ABS(left->offset)) == 1;
}

/* Tells a check that is loosened or replaced from one that is removed. */
static void find_remnant(const WeakeningSearch *s, const FunctionPair *pair, const GuardClause *old,
                         Weakening *out)
{
    const GPtrArray *gains = g_hash_table_lookup(s->gains, GUINT_TO_POINTER(pair->current->id));
    unsigned most = 0;
    for (unsigned i = 0; i < gains->len; i++) {
        const GuardClause *clause = gains->pdata[i];
        for (unsigned j = 0; clause->kind && j < clause->required; j++) {
            unsigned shared = literals_shared_sides(&old->literals[0], &clause->literals[j]);
            if (shared > most) {
                most = shared;
                describe_remnant(&old->literals[0], &clause->literals[j], out);
                out->line = clause->line;
                out->offset = clause->offset;
            }
        }
    }
}

/* Whether a clause guarded work on the very value that it tested. */
static bool guards_work(const WeakeningSearch *s, const KnownClause *old)
{
    for (uint32_t i = 0; i < old->guarded.count; i++) {
        uint32_t position = g_array_index(s->then->guarded, uint32_t, old->guarded.first + i);
        const ClauseUse *use = &g_array_index(s->then->uses, ClauseUse, position);
        if (!use->is_return && use->variables.all & old->clause.subject.variables.own) {
            return true;
        }
    }
    return false;
}

static bool all_abort(const GPtrArray *covers)
{
    for (unsigned i = 0; i < covers->len; i++) {
        if (((const GuardClause *)covers->pdata[i])->kind != REJECTION_ABORTS) {
            return false;
        }
    }
    return true;
}

static bool is_weakened(WeakeningSearch *s, const FunctionPair *pair, const KnownClause *known,
                        Weakening *out)
{
    const GuardClause *old = &known->clause;
    g_autoptr(GPtrArray) covers = find_covers(s, pair, old);
    bool exposes_return = find_exposed(s, pair, known, covers, out);
    if (covers->len > 0) {
        const GuardClause *cover = covers->pdata[0];
        out->line = cover->is_helpers ? 0 : cover->line;
        out->offset = cover->offset;
        if (all_abort(covers) && old->kind != REJECTION_ABORTS && old->kind != REJECTION_CALL) {
            out->kind = WEAKENING_ABORTS;
            g_array_append_vals(g_array_set_size(out->exposed, 0), &cover->op, 1);
            return old->subject.sources & (VALUE_INPUT | VALUE_ARGUMENT);
        }
        out->kind = WEAKENING_BYPASSED;
        if (old->literals[0].is_result && !old->validates) {
            return false;
        }
        return (out->exposed->len > 0 ||
                (exposes_return && out->is_verdict && old->kind == REJECTION_FAILS)) &&
               !gains_have_near(s->gains, s->analysis->program, pair->current->id, old);
    }
    if (gains_have_near(s->gains, s->analysis->program, pair->current->id, old) ||
        is_inlined(s, pair, old)) {
        return false;
    }
    find_remnant(s, pair, old, out);
    if (old->literals[0].is_result && !old->validates) {
        return call_remains(s, pair, old, out->exposed);
    }
    /* A pattern such as `Some(n)` is there for the compiler's sake, while the type calls for it. */
    bool is_pattern = old->literals[0].relation == RELATION_ANY && old->kind <= REJECTION_ABORTS &&
                      !old->validates;
    if (old->kind == REJECTION_SKIPS || is_pattern) {
        return out->exposed->len > 0;
    }
    /* A local that was made only to be tested goes with the test, while the input stays. */
    bool was_for_test =
        !guards_work(s, known) && old->kind == REJECTION_FAILS && old->subject.parameter;
    return out->exposed->len > 0 || subject_remains(s, pair, old) ||
           (was_for_test && remains_by(s, pair, old, old->subject.parameter));
}

static bool is_listed(const GArray *found, const Weakening *weakening)
{
    for (unsigned i = found->len; i-- > 0;) {
        Weakening *other = &g_array_index(found, Weakening, i);
        if (other->function == weakening->function && other->old_line == weakening->old_line) {
            g_array_append_vals(other->exposed, weakening->exposed->data, weakening->exposed->len);
            other->is_limit |= weakening->is_limit;
            return true;
        }
    }
    return false;
}

static bool compares_sizes(const GuardClause *clause)
{
    const ClauseLiteral *test = &clause->literals[0];
    return is_order(clause) || (!test->is_result && (test->right.spelled || test->offset));
}

/* A KnownClause's digest -> how many more of it there were than there are. */
static GHashTable *count_losses(const WeakeningSearch *s, const KnownFunction *old,
                                const KnownFunction *current)
{
    GHashTable *losses = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < old->clauses.count + current->clauses.count; i++) {
        bool is_old = i < old->clauses.count;
        const KnownClause *known = is_old ? &known_clauses(s->then, old)[i]
                                          : &known_clauses(s->now, current)[i - old->clauses.count];
        void *key = GSIZE_TO_POINTER(known->digest);
        int count = GPOINTER_TO_INT(g_hash_table_lookup(losses, key));
        if (!known->clause.is_helpers) {
            g_hash_table_insert(losses, key, GINT_TO_POINTER(count + (is_old ? 1 : -1)));
        }
    }
    return losses;
}

static void compare_function(WeakeningSearch *s, const KnownFunction *old,
                             const KnownFunction *current)
{
    g_autoptr(GArray) clauses = clauses_of_helpers(s->reader, current->id, false);
    const GArray *own = clauses_of(s->reader, current->id)->clauses;
    g_array_prepend_vals(clauses, own->data, own->len);
    FunctionPair pair = {old, current, known_clauses(s->then, old), clauses};
    g_autoptr(GHashTable) losses = count_losses(s, old, current);
    for (uint32_t i = 0; i < old->clauses.count; i++) {
        const GuardClause *clause = &pair.old_clauses[i].clause;
        void *lost = g_hash_table_lookup(losses, GSIZE_TO_POINTER(pair.old_clauses[i].digest));
        if (GPOINTER_TO_INT(lost) <= 0 || clause->is_helpers || !is_on_input(clause)) {
            continue;
        }
        g_autoptr(GArray) exposed = g_array_new(false, false, sizeof(OpId));
        Weakening weakening = {WEAKENING_REMOVED, old->key,    clause->line,
                               clause->offset,    current->id, .is_limit = compares_sizes(clause),
                               .exposed = exposed};
        if (is_weakened(s, &pair, &pair.old_clauses[i], &weakening) &&
            !is_listed(s->found, &weakening)) {
            g_array_ref(exposed);
            g_array_append_val(s->found, weakening);
        }
    }
}

static void weakening_clear(void *weakening)
{
    g_array_unref(((Weakening *)weakening)->exposed);
}

GArray *weakenings_find(const Knowledge *then, const Knowledge *now, const Analysis *analysis,
                        ClauseReader *reader)
{
    g_autofree uint32_t *heirs = functions_pair(then, now);
    g_autoptr(GHashTable) gains = gains_find(then, now, heirs);
    WeakeningSearch s = {
        then, now, analysis, reader, gains, NULL, g_array_new(false, false, sizeof(Weakening))};
    g_array_set_clear_func(s.found, weakening_clear);
    for (uint32_t i = 0; i < then->functions->len; i++) {
        const KnownFunction *old = &g_array_index(then->functions, KnownFunction, i);
        const KnownFunction *current =
            heirs[i] == NONE ? NULL : &g_array_index(now->functions, KnownFunction, heirs[i]);
        if (current && current->digest != old->digest) {
            compare_function(&s, old, current);
        }
    }
    g_clear_pointer(&s.fields, g_hash_table_unref);
    return s.found;
}
