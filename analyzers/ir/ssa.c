#include "analyzers/ir/ssa.h"

#include <stdlib.h>

typedef struct {
    OpId op;
    uint32_t next; /* the place's write before this one, plus one; or 0 */
    uint8_t kind;  /* SSA_ASSIGNED or SSA_CHANGED */
    uint8_t part;  /* SsaPart */
} SsaWrite;

/* A write or a phi. */
typedef struct {
    SsaValue value;
    BlockId block;
    uint32_t preorder; /* of the block */
    uint32_t above;    /* the nearest version that dominates this one, or NONE */
} SsaVersion;

/* One block of another's dominance frontier. */
typedef struct {
    BlockId join;
    uint32_t next; /* of the same frontier, plus one; or 0 */
} FrontierLink;

struct Ssa {
    const IrFile *ir;
    const Function *function;
    GArray *writes;
    uint32_t *last_write; /* by place: a position in `writes`, plus one; or 0 */

    /* Made when first needed. */
    Cfg *cfg;
    GArray *versions;
    Range *variables;    /* by place and part: its versions, after one for the entry */
    uint32_t *frontiers; /* by block: a position in `links`, plus one; or 0 */
    GArray *links;
    uint32_t *has_phi; /* by block: the last variable that was given one, plus one */
};

static void add_write(Ssa *ssa, OpId op, PlaceId place, SsaKind kind, SsaPart part)
{
    if (place != NONE) {
        uint32_t *last = &ssa->last_write[place - ssa->function->places.first];
        SsaWrite write = {op, *last, kind, part};
        *last = g_array_append_val(ssa->writes, write)->len;
    }
}

Ssa *ssa_new(const IrFile *ir, const Function *function)
{
    Ssa *ssa = g_new(Ssa, 1);
    *ssa =
        (Ssa){ir, function, g_array_sized_new(false, false, sizeof(SsaWrite), function->ops.count),
              g_new0(uint32_t, function->places.count)};
    for (OpId id = function->ops.first; id < function->ops.first + function->ops.count; id++) {
        const Op *op = &ir->ops.at[id];
        add_write(ssa, id, op->result, SSA_ASSIGNED, SSA_ITSELF);
        if (op->kind == OP_STORE) {
            add_write(ssa, id, ir_operand(ir, op, 0), SSA_CHANGED, SSA_CONTENTS);
        }
    }
    return ssa;
}

void ssa_free(Ssa *ssa)
{
    if (!ssa) {
        return;
    }
    g_clear_pointer(&ssa->links, g_array_unref);
    g_free(ssa->frontiers);
    g_free(ssa->has_phi);
    g_free(ssa->variables);
    g_clear_pointer(&ssa->versions, g_array_unref);
    cfg_free(ssa->cfg);
    g_free(ssa->last_write);
    g_array_unref(ssa->writes);
    g_free(ssa);
}

void ssa_add_write(Ssa *ssa, OpId call, PlaceId place, SsaPart part)
{
    add_write(ssa, call, place, SSA_CHANGED, part);
}

const Cfg *ssa_cfg(Ssa *ssa)
{
    if (!ssa->cfg) {
        ssa->cfg = cfg_new(ssa->ir, ssa->function);
    }
    return ssa->cfg;
}

CodePoint ssa_point(Ssa *ssa, OpId op)
{
    return (CodePoint){cfg_block_of(ssa_cfg(ssa), op), op};
}

static const FrontierLink *link_at(const Ssa *ssa, uint32_t position)
{
    return &g_array_index(ssa->links, FrontierLink, position - 1);
}

/* Adds `join` to the frontier of each block from `block` up to the dominator of `join`. */
static void extend_frontiers(Ssa *ssa, BlockId block, BlockId join)
{
    for (; block != ssa->cfg->dominator[join]; block = ssa->cfg->dominator[block]) {
        uint32_t *frontier = &ssa->frontiers[block];
        if (*frontier && link_at(ssa, *frontier)->join == join) {
            return;
        }
        *frontier = g_array_append_vals(ssa->links, &(FrontierLink){join, *frontier}, 1)->len;
    }
}

static void find_frontiers(Ssa *ssa)
{
    const Cfg *cfg = ssa->cfg;
    ssa->frontiers = g_new0(uint32_t, ssa->function->blocks.count);
    ssa->links = g_array_sized_new(false, false, sizeof(FrontierLink), ssa->function->blocks.count);
    ssa->has_phi = g_new0(uint32_t, ssa->function->blocks.count);
    for (BlockId join = 0; join < ssa->function->blocks.count; join++) {
        for (uint32_t i = 0; i < cfg->incoming[join].count; i++) {
            extend_frontiers(ssa, cfg->predecessors[cfg->incoming[join].first + i].from, join);
        }
    }
}

static SsaVersion *version_at(const Ssa *ssa, uint32_t position)
{
    return &g_array_index(ssa->versions, SsaVersion, position);
}

static void add_version(Ssa *ssa, SsaKind kind, uint32_t at, BlockId block)
{
    if (cfg_can_run(ssa->cfg, block)) {
        SsaVersion version = {{kind, at}, block, ssa->cfg->subtree[block].first, NONE};
        g_array_append_val(ssa->versions, version);
    }
}

static void add_writes(Ssa *ssa, PlaceId place, SsaPart part)
{
    for (PlaceId written = place; written != NONE;) {
        uint32_t next = ssa->last_write[written - ssa->function->places.first];
        while (next) {
            const SsaWrite *write = &g_array_index(ssa->writes, SsaWrite, next - 1);
            bool replaces = written != place && write->kind == SSA_ASSIGNED;
            if (written != place || write->part <= part) {
                add_version(ssa, replaces ? SSA_REPLACED : write->kind, write->op,
                            cfg_block_of(ssa->cfg, write->op));
            }
            next = write->next;
        }
        const Place *record = &ssa->ir->places.at[written];
        written = record->kind == PLACE_FIELD ? record->parent : NONE;
    }
}

/* At the iterated dominance frontier of the versions from `first` on. */
static void add_phis(Ssa *ssa, uint32_t variable, uint32_t first)
{
    for (uint32_t i = first; i < ssa->versions->len; i++) {
        if (!ssa->frontiers) {
            find_frontiers(ssa);
        }
        for (uint32_t at = ssa->frontiers[version_at(ssa, i)->block]; at;
             at = link_at(ssa, at)->next) {
            BlockId join = link_at(ssa, at)->join;
            if (ssa->has_phi[join] != variable + 1) {
                ssa->has_phi[join] = variable + 1;
                add_version(ssa, SSA_PHI, join, join);
            }
        }
    }
}

/* Dominators come first. In a block the phi does, and a call writes before it has a result. */
static uint64_t version_order(const SsaVersion *version)
{
    SsaValue value = version->value;
    uint64_t in_block =
        value.kind == SSA_PHI ? 0 : 2ULL * value.at + 1 + (value.kind != SSA_CHANGED);
    return (uint64_t)version->preorder << 34 | in_block;
}

static int compare_versions(const void *left, const void *right)
{
    uint64_t a = version_order(left);
    uint64_t b = version_order(right);
    return (a > b) - (a < b);
}

/* The first version that dominates `block`, among `position` and those above it. */
static uint32_t dominating(const Ssa *ssa, uint32_t position, BlockId block)
{
    while (position != NONE && !cfg_dominates(ssa->cfg, version_at(ssa, position)->block, block)) {
        position = version_at(ssa, position)->above;
    }
    return position;
}

static Range versions_of(Ssa *ssa, PlaceId place, SsaPart part)
{
    if (!ssa->variables) {
        ssa_cfg(ssa);
        ssa->variables = g_new0(Range, 2 * (size_t)ssa->function->places.count);
        ssa->versions = g_array_sized_new(false, false, sizeof(SsaVersion), 32);
    }
    uint32_t variable = 2 * (place - ssa->function->places.first) + part;
    Range *versions = &ssa->variables[variable];
    if (versions->count) {
        return *versions;
    }
    uint32_t first = ssa->versions->len;
    add_version(ssa, SSA_ENTRY, 0, 0);
    add_writes(ssa, place, part);
    add_phis(ssa, variable, first + 1);
    *versions = (Range){first, ssa->versions->len - first};
    qsort(version_at(ssa, first) + 1, versions->count - 1, sizeof(SsaVersion), compare_versions);
    for (uint32_t i = first + 1; i < ssa->versions->len; i++) {
        version_at(ssa, i)->above = dominating(ssa, i - 1, version_at(ssa, i)->block);
    }
    return *versions;
}

/* The write of a temporary that has only one. Most places are such, and need no graph. */
static const SsaWrite *only_write(const Ssa *ssa, PlaceId place)
{
    uint32_t last = ssa->last_write[place - ssa->function->places.first];
    const SsaWrite *write = last ? &g_array_index(ssa->writes, SsaWrite, last - 1) : NULL;
    bool is_only = write && !write->next && write->kind == SSA_ASSIGNED &&
                   ssa->ir->places.at[place].kind == PLACE_TEMPORARY &&
                   ssa->ir->ops.at[write->op].kind != OP_COPY;
    return is_only ? write : NULL;
}

SsaValue ssa_value(Ssa *ssa, PlaceId place, SsaPart part, CodePoint point)
{
    const SsaWrite *write = only_write(ssa, place);
    if (write) {
        return (SsaValue){SSA_ASSIGNED, write->op};
    }
    Range versions = versions_of(ssa, place, part);
    uint64_t wanted =
        (uint64_t)ssa->cfg->subtree[point.block].first << 34 | (2ULL * point.before + 1);
    uint32_t low = versions.first + 1;
    for (uint32_t high = versions.first + versions.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (version_order(version_at(ssa, middle)) < wanted) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    uint32_t found = dominating(ssa, low - 1, point.block);
    return found == NONE ? (SsaValue){SSA_ENTRY, 0} : version_at(ssa, found)->value;
}

const Op *ssa_definition(Ssa *ssa, PlaceId place, OpId user)
{
    if (place == NONE || !ssa->last_write[place - ssa->function->places.first]) {
        return NULL;
    }
    const SsaWrite *write = only_write(ssa, place);
    if (write) {
        return &ssa->ir->ops.at[write->op];
    }
    SsaValue value = ssa_value(ssa, place, SSA_ITSELF, ssa_point(ssa, user));
    return value.kind == SSA_ASSIGNED ? &ssa->ir->ops.at[value.at] : NULL;
}
