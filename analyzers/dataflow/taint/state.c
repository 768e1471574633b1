#include "analyzers/dataflow/taint/state.h"

#include <string.h>

#define MEMBER_MASK ((1U << PATH_MEMBER_BITS) - 1)
#define POSITIONS 10 /* members 1 to 10 */
#define MAX_ENTRIES 512
#define TRUST_SHIFT 26

/* Without an instruction for it, the compiler's own is a call into a table. */
static uint32_t count_bits(uint32_t bits)
{
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    return ((bits + (bits >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24;
}

uint32_t taint_danger(const Taint *taint)
{
    if (!taint->step) {
        return 0;
    }
    uint32_t trust = 3U - taint->doubts;
    uint32_t open = count_bits(~taint->safe) + count_bits(~(taint->safe | taint->checked));
    uint32_t width = taint->width ? taint->width : UINT8_MAX;
    return trust << TRUST_SHIFT | open << 16 | width << 8 | (UINT8_MAX - taint->stores);
}

bool danger_is_certain(uint32_t danger)
{
    return danger >> TRUST_SHIFT == 3;
}

bool taint_merge(Taint *taint, const Taint *other)
{
    if (!other->step || taint_danger(other) <= taint_danger(taint)) {
        return false;
    }
    *taint = *other;
    return true;
}

bool taint_covers(const Taint *taint, const Taint *other)
{
    if (taint->doubts & ~other->doubts) {
        return false;
    }
    return (other->doubts && taint->doubts == other->doubts) ||
           (!(taint->safe & ~other->safe) && !(taint->checked & ~other->checked) &&
            taint->stores <= other->stores);
}

bool taint_equal(const Taint *a, const Taint *b)
{
    return a->step == b->step && a->identity == b->identity && a->safe == b->safe &&
           a->checked == b->checked && a->width == b->width && a->doubts == b->doubts &&
           a->stores == b->stores && a->is_stream == b->is_stream && a->is_number == b->is_number &&
           a->is_parsed == b->is_parsed;
}

void taint_inherit(Taint *taint, const Taint *given)
{
    taint->safe |= given->safe;
    taint->doubts |= given->doubts;
    taint->stores = MAX(taint->stores, given->stores);
    /* A test of a text says nothing of a number that is taken out of it. */
    if (given->is_number || !taint->is_number) {
        taint->checked |= given->checked;
    }
}

uint8_t width_rounded(uint8_t width)
{
    return width ? MAX(8, MIN(1U << g_bit_storage(width - 1), 128)) : 0;
}

static AccessPath path_of_member(unsigned member)
{
    return (AccessPath)member << (PATH_BITS - PATH_MEMBER_BITS);
}

AccessPath path_of_position(unsigned position)
{
    return path_of_member(MIN(position + 1, POSITIONS));
}

AccessPath path_of_name(const char *name)
{
    if (g_ascii_isdigit(name[0]) && !name[1]) {
        return path_of_position(name[0] - '0');
    }
    return path_of_member(POSITIONS + 1 + g_str_hash(name) % (MEMBER_MASK - POSITIONS));
}

bool cell_has_room(AccessPath cell, AccessPath path)
{
    return cell_depth(cell) + cell_depth(path) <= PATH_MAX_DEPTH;
}

Taint taint_of_member(Taint whole, AccessPath path)
{
    if (path && path != path_of_position(0)) {
        whole.identity = identity_mix(whole.identity, path);
        whole.doubts |= whole.is_stream ? DOUBT_GUESSED : 0;
        whole.width = 0;
        whole.is_number = whole.is_parsed = false;
    }
    return whole;
}

Taint taint_with_members(const StateEntry *parts, unsigned count, unsigned index)
{
    Taint taint = parts[index].taint;
    for (unsigned i = 0; i < count; i++) {
        if (cell_contains(parts[index].cell, parts[i].cell) && parts[i].taint.step) {
            taint.checked |= parts[i].taint.checked;
        }
    }
    return taint;
}

State *state_new(void)
{
    return g_new0(State, 1);
}

State *state_copy(const State *state)
{
    State *copy = state_new();
    copy->at = g_memdup2(state->at, state->count * sizeof(StateEntry));
    copy->count = copy->capacity = state->count;
    copy->is_cut = state->is_cut;
    return copy;
}

void state_free(State *state)
{
    if (state) {
        g_free(state->at);
        g_free(state);
    }
}

uint32_t state_seek(const State *state, AccessPath cell)
{
    uint32_t low = 0;
    uint32_t high = state->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (state->at[middle].cell < cell) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

StateEntry *state_find(const State *state, AccessPath cell)
{
    uint32_t position = state_seek(state, cell);
    return position < state->count && state->at[position].cell == cell ? &state->at[position]
                                                                       : NULL;
}

const StateEntry *state_lookup(const State *state, AccessPath cell)
{
    for (unsigned depth = cell_depth(cell) + 1; depth-- > 0;) {
        const StateEntry *entry = state_find(state, cell & ~path_bits_below(depth));
        if (entry) {
            return entry;
        }
    }
    return NULL;
}

void state_put(State *state, const StateEntry *entry)
{
    uint32_t position = state_seek(state, entry->cell);
    if (position == state->count || state->at[position].cell != entry->cell) {
        if (state->count == MAX_ENTRIES) {
            state->is_cut = true;
            return;
        }
        if (state->count == state->capacity) {
            state->capacity += state->capacity / 2 + 4;
            state->at = g_renew(StateEntry, state->at, state->capacity);
        }
        memmove(&state->at[position + 1], &state->at[position],
                (state->count++ - position) * sizeof(StateEntry));
    }
    state->at[position] = *entry;
}

void state_clear(State *state, AccessPath cell)
{
    uint32_t first = state_seek(state, cell);
    uint32_t end = first;
    while (end < state->count && cell_contains(cell, state->at[end].cell)) {
        end++;
    }
    if (end > first) {
        memmove(&state->at[first], &state->at[end], (state->count - end) * sizeof(StateEntry));
        state->count -= end - first;
    }
}

/* What `state`, which has no entry for `cell`, says of it. */
static Taint inherited(const State *state, AccessPath cell)
{
    const StateEntry *ancestor = cell_depth(cell) ? state_lookup(state, cell) : NULL;
    return ancestor ? ancestor->taint : (Taint){0};
}

static bool join_entries(StateEntry *entry, const StateEntry *other)
{
    bool grew = other->written && !entry->written;
    entry->written |= other->written;
    entry->transient &= other->transient;
    if (taint_equal(&entry->taint, &other->taint)) {
        return grew;
    }
    Taint old = entry->taint;
    if (taint_merge(&entry->taint, &other->taint)) {
        entry->field = other->field;
        grew = true;
    }
    /* Of one value, only what both paths have established still holds. */
    if (old.step && other->taint.step && old.identity == other->taint.identity) {
        entry->taint.checked = old.checked & other->taint.checked;
        grew |= entry->taint.checked != old.checked;
    }
    return grew;
}

bool state_join(State *state, const State *other)
{
    StateEntry joined[2 * MAX_ENTRIES];
    uint32_t count = 0;
    uint32_t i = 0;
    uint32_t j = 0;
    bool grew = false;
    while (i < state->count || j < other->count) {
        bool ours =
            j == other->count || (i < state->count && state->at[i].cell <= other->at[j].cell);
        StateEntry entry = ours ? state->at[i++] : other->at[j++];
        if (ours && j < other->count && other->at[j].cell == entry.cell) {
            grew |= join_entries(&entry, &other->at[j++]);
        } else if (entry.transient) {
            grew |= ours;
            continue;
        } else {
            Taint absent = inherited(ours ? other : state, entry.cell);
            bool raised = taint_merge(&entry.taint, &absent);
            grew |= ours ? raised : taint_danger(&entry.taint) > taint_danger(&absent);
        }
        joined[count++] = entry;
    }
    state->is_cut |= other->is_cut || count > MAX_ENTRIES;
    state->count = MIN(count, MAX_ENTRIES);
    if (state->count > state->capacity) {
        state->capacity = state->count;
        state->at = g_renew(StateEntry, state->at, state->capacity);
    }
    if (state->count) {
        memcpy(state->at, joined, state->count * sizeof(StateEntry));
    }
    return grew;
}
