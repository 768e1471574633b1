/* The error domain for failures that callers only pass on to the user. A module whose callers
 * must tell its failures apart declares a domain of its own. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define BUGS_ERROR (bugs_error_quark())
GQuark bugs_error_quark(void);

/* Sets `error` and returns false. The message names the cause and, after a semicolon, the remedy.
 */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
