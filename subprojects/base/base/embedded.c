#include "base/embedded.h"

#include <glib.h>

const char *embedded_text(const EmbeddedFile *table, const char *name)
{
    for (const EmbeddedFile *file = table; file->name; file++) {
        if (g_str_equal(file->name, name)) {
            return file->text;
        }
    }
    g_error("%s is not embedded", name);
}
