/* One self-contained page. The record travels in it as data, and map.js draws it. */
#include "src/assets.h"
#include "src/report/formats.h"

char *render_html(const cJSON *record)
{
    g_autofree char *json = json_print(record, false);
    g_autoptr(GString) data = g_string_new(NULL);
    for (const char *at = json; *at; at++) {
        g_string_append_printf(data, *at == '<' ? "\\u%04x" : "%c", *at);
    }
    GString *page = g_string_new(embedded_text(ASSETS, "map.html"));
    g_string_replace(page, "{record}", data->str, 1);
    return g_string_free(page, false);
}
