/* cJSON without its traps. Getters take NULL objects, match keys exactly, and borrow. */
#pragma once

#include <cJSON.h>
#include <glib.h>
#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/* One whole document. Errors give the line. \u0000 and lone surrogates become U+FFFD, where cJSON
 * would cut the string or refuse the document. Safe on any thread. */
cJSON *json_parse(const char *text, GError **error);

/* Valid UTF-8 whatever the strings hold. Free with g_free(). */
char *json_print(const cJSON *value, bool pretty);

cJSON *json_get(const cJSON *object, const char *key);

/* `fallback` when the member is absent or of another type. Numbers may be written as strings. */
const char *json_string(const cJSON *object, const char *key, const char *fallback);
double json_number(const cJSON *object, const char *key, double fallback);
gint64 json_int(const cJSON *object, const char *key, gint64 fallback);
bool json_bool(const cJSON *object, const char *key, bool fallback);

/* Adds `value`, which the object then owns, replacing any member of that name. */
void json_set(cJSON *object, const char *key, cJSON *value);

/* A NULL `value` is written as "". */
void json_set_string(cJSON *object, const char *key, const char *value);
void json_set_number(cJSON *object, const char *key, double value);
void json_set_bool(cJSON *object, const char *key, bool value);

/* Appends an empty object to `array` and returns it. */
cJSON *json_append_object(cJSON *array);
void json_append_string(cJSON *array, const char *value);
