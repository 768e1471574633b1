/* The IR as bytes, for the way out of a worker and into the cache. Only the build that serialised
 * it can read it. */
#pragma once

#include "analyzers/ir/ir.h"

GBytes *ir_serialize(const IrFile *ir);

/* Trusts nothing: the result passes ir_verify(). It shares `packed`, which must be aligned as
 * g_malloc() aligns. */
IrFile *ir_deserialize(GBytes *packed, size_t text_length, GError **error);

/* A SHA-256 that stands for all that it holds. The caller frees it. */
char *ir_digest(const IrFile *ir);

/* Next to free for facts that were unpacked, since it shares their block. */
IrFile *ir_copy(const IrFile *ir);

/* Gives the facts arrays of their own, which may be changed. */
void ir_unshare(IrFile *ir);

/* Whether every index, name and span leads where ir.h says that it does, so that no later step
 * needs to check. `text_length` is that of the source. */
bool ir_verify(const IrFile *ir, size_t text_length, GError **error);
