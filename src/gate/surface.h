/* How a change moves the attack surface. Needs no model. */
#pragma once

#include "src/gate/gate.h"

/* The unchecked flows (const Flow *) that the base did not have, or had checked. */
GPtrArray *surface_new_flows(Gate *gate);

/* Adds `gate.surface` to the record: new unsafe code, FFI, entry points, and `new_flows`. */
void surface_describe(Gate *gate, const GPtrArray *new_flows);
