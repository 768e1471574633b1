#include "analyzers/compare/gains.h"

#define MAX_MOVE_DISTANCE 3 /* in calls */
#define MAX_NEIGHBOURS 400

bool clause_was_there(const Knowledge *then, const KnownFunction *old, const GuardClause *clause)
{
    for (uint32_t i = 0; old && i < old->clauses.count; i++) {
        const GuardClause *earlier = &known_clauses(then, old)[i].clause;
        if (!earlier->is_helpers && clause_covers(clause, earlier, LIKENESS_SPELLED) &&
            clause_covers(earlier, clause, LIKENESS_SPELLED)) {
            return true;
        }
    }
    return false;
}

GHashTable *gains_find(const Knowledge *then, const Knowledge *now, const uint32_t *heirs)
{
    GHashTable *all = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autofree const KnownFunction **olds = g_new0(const KnownFunction *, now->functions->len);
    for (uint32_t i = 0; i < then->functions->len; i++) {
        const KnownFunction *old = &g_array_index(then->functions, KnownFunction, i);
        if (heirs[i] != NONE &&
            (!olds[heirs[i]] ||
             old->key.name == g_array_index(now->functions, KnownFunction, heirs[i]).key.name)) {
            olds[heirs[i]] = old;
        }
    }
    for (uint32_t i = 0; i < now->functions->len; i++) {
        const KnownFunction *function = &g_array_index(now->functions, KnownFunction, i);
        GPtrArray *gains = g_ptr_array_new();
        bool is_same = olds[i] && olds[i]->digest == function->digest;
        for (uint32_t j = 0; !is_same && j < function->clauses.count; j++) {
            const GuardClause *clause = &known_clauses(now, function)[j].clause;
            if (!clause->is_helpers && !clause_was_there(then, olds[i], clause)) {
                g_ptr_array_add(gains, (GuardClause *)clause);
            }
        }
        g_hash_table_insert(all, GUINT_TO_POINTER(function->id), gains);
    }
    return all;
}

static bool has_gained(GHashTable *all, FunctionId function, const GuardClause *old)
{
    const GPtrArray *gains = g_hash_table_lookup(all, GUINT_TO_POINTER(function));
    for (unsigned i = 0; gains && i < gains->len; i++) {
        if (clause_covers(gains->pdata[i], old, LIKENESS_OUTLINE)) {
            return true;
        }
    }
    return false;
}

bool gains_have_near(GHashTable *all, const Program *program, FunctionId from,
                     const GuardClause *old)
{
    g_autoptr(GArray) queue = g_array_new(false, false, sizeof(FunctionId));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_array_append_val(queue, from);
    g_hash_table_add(seen, GUINT_TO_POINTER(from));
    for (unsigned next = 0, distance = 0; distance < MAX_MOVE_DISTANCE; distance++) {
        for (unsigned end = MIN(queue->len, MAX_NEIGHBOURS); next < end; next++) {
            FunctionId id = g_array_index(queue, FunctionId, next);
            Calls up = program_calls_to(program, id);
            Calls down = program_calls_from(program, id);
            for (uint32_t i = 0; i < up.count + down.count; i++) {
                FunctionId other = i < up.count ? up.at[i].caller : down.at[i - up.count].callee;
                /* Only through what is edited: all code shares some helper. */
                if (!g_hash_table_contains(all, GUINT_TO_POINTER(other)) ||
                    !g_hash_table_add(seen, GUINT_TO_POINTER(other))) {
                    continue;
                }
                if (has_gained(all, other, old)) {
                    return true;
                }
                g_array_append_val(queue, other);
            }
        }
    }
    return false;
}
