#include "analyzers/ir/serialize.h"

#include <string.h>

#include "base/error.h"
#include "base/hash.h"

/* The strings come last, so that the rest stay aligned. */
#define EACH_ARRAY(apply)                                                                    \
    apply(lines) apply(functions) apply(attributes) apply(places) apply(ops) apply(operands) \
        apply(blocks) apply(edges) apply(definitions) apply(imports) apply(regions) apply(strings)

/* The arrays follow, in the order of their counts. */
typedef struct {
    uint32_t language;
    uint32_t flags;
    StringId package;
    StringId doc;
#define COUNT(array) uint32_t array;
    EACH_ARRAY(COUNT)
#undef COUNT
} IrHeader;

static uint64_t packed_size(const IrHeader *header)
{
    const IrFile *ir = NULL;
#define ADD(array) +(uint64_t)header->array * sizeof *ir->array.at
    return sizeof *header EACH_ARRAY(ADD);
#undef ADD
}

static char *put(char *to, const void *data, size_t size)
{
    return size > 0 ? mempcpy(to, data, size) : to;
}

static void *take(const char **from, size_t size)
{
    *from += size;
    return size > 0 ? (void *)(*from - size) : NULL;
}

static IrHeader header_of(const IrFile *ir)
{
#define COUNT(array) ir->array.count,
    return (IrHeader){ir->language, ir->flags, ir->package, ir->doc, EACH_ARRAY(COUNT)};
#undef COUNT
}

char *ir_digest(const IrFile *ir)
{
    if (ir->block && *ir->source_digest) {
        return g_strdup(ir->source_digest);
    }
    IrHeader header = header_of(ir);
#define PART(array) {ir->array.at, ir->array.count * sizeof *ir->array.at},
    struct iovec parts[] = {{&header, sizeof header}, EACH_ARRAY(PART)};
#undef PART
    return hash_sha256_parts(parts, G_N_ELEMENTS(parts));
}

GBytes *ir_serialize(const IrFile *ir)
{
    IrHeader header = header_of(ir);
    size_t size = packed_size(&header);
    char *bytes = g_malloc(size);
    char *end = put(bytes, &header, sizeof header);
#define PUT(array) end = put(end, ir->array.at, header.array * sizeof *ir->array.at);
    EACH_ARRAY(PUT)
#undef PUT
    return g_bytes_new_take(bytes, end - bytes);
}

IrFile *ir_deserialize(GBytes *packed, size_t text_length, GError **error)
{
    size_t size = 0;
    const char *from = g_bytes_get_data(packed, &size);
    IrHeader header = {0};
    if (size >= sizeof header) {
        memcpy(&header, from, sizeof header);
        from += sizeof header;
    }
    if (size != packed_size(&header) || header.language >= LANGUAGE_COUNT) {
        fail(error, "the facts have a wrong header");
        return NULL;
    }
    g_autoptr(IrFile) ir = g_new(IrFile, 1);
    *ir = (IrFile){header.language, header.flags, header.package, header.doc,
                   .block = g_bytes_ref(packed)};
#define TAKE(array)                 \
    ir->array.count = header.array; \
    ir->array.at = take(&from, header.array * sizeof *ir->array.at);
    EACH_ARRAY(TAKE)
#undef TAKE
    return ir_verify(ir, text_length, error) ? g_steal_pointer(&ir) : NULL;
}

static void copy_arrays(IrFile *ir)
{
#define COPY(array) ir->array.at = g_memdup2(ir->array.at, ir->array.count * sizeof *ir->array.at);
    EACH_ARRAY(COPY)
#undef COPY
}

IrFile *ir_copy(const IrFile *ir)
{
    IrFile *copy = g_memdup2(ir, sizeof *ir);
    if (copy->block) {
        g_bytes_ref(copy->block);
    } else {
        copy_arrays(copy);
    }
    return copy;
}

void ir_unshare(IrFile *ir)
{
    if (ir->block) {
        copy_arrays(ir);
        g_clear_pointer(&ir->block, g_bytes_unref);
    }
}
