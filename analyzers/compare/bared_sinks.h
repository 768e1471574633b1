/* Sinks that have lost a limit, where the analysis follows no input. That the limit was there shows
 * that its author did not trust the value. */
#pragma once

#include "analyzers/compare/weakening.h"

/* The first access that `weakening` exposes and that is not proved safe, as a flow of one step; or
 * NULL. The caller frees it with bared_sink_free(). */
Flow *bared_sink_find(const Analysis *analysis, const Rules *rules, const Weakening *weakening);
void bared_sink_free(Flow *flow);
