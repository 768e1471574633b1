#include "base/json.h"

#include <math.h>
#include <string.h>

#include "base/error.h"

#define ESCAPE_LENGTH 6
#define LARGEST_EXACT_INTEGER 9007199254740992.0

/* cJSON keeps its last error in a global. */
static GMutex parser_lock;

/* The code unit of the \uXXXX at `at`, or -1. */
static int escaped_unit(const char *at)
{
    if (at[0] != '\\' || at[1] != 'u') {
        return -1;
    }
    int unit = 0;
    for (int i = 2; i < ESCAPE_LENGTH; i++) {
        if (!g_ascii_isxdigit(at[i])) {
            return -1;
        }
        unit = unit * 16 + g_ascii_xdigit_value(at[i]);
    }
    return unit;
}

static bool is_surrogate(int unit, int first)
{
    return unit >= first && unit < first + 0x400;
}

/* Rewrites in place the escapes that cJSON mishandles. Returns the first malformed one, if any. */
static const char *mend_escapes(char *text)
{
    for (char *at = strchr(text, '\\'); at && at[1]; at = strchr(at + 2, '\\')) {
        if (at[1] != 'u') {
            continue;
        }
        int unit = escaped_unit(at);
        if (unit < 0) {
            return at;
        }
        if (is_surrogate(unit, 0xd800) && is_surrogate(escaped_unit(at + ESCAPE_LENGTH), 0xdc00)) {
            at += ESCAPE_LENGTH;
        } else if (unit == 0 || is_surrogate(unit, 0xd800) || is_surrogate(unit, 0xdc00)) {
            memset(at + 2, 'f', 3);
            at[5] = 'd';
        }
    }
    return NULL;
}

cJSON *json_parse(const char *text, GError **error)
{
    g_autofree char *copy = g_utf8_make_valid(text, -1);
    const char *stop = mend_escapes(copy);
    if (!stop) {
        g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&parser_lock);
        cJSON *value = cJSON_ParseWithOpts(copy, &stop, true);
        if (value) {
            return value;
        }
    }
    unsigned line = 1;
    for (const char *at = copy; at < stop; at++) {
        line += *at == '\n';
    }
    fail(error, "not valid JSON at line %u", line);
    return NULL;
}

char *json_print(const cJSON *value, bool pretty)
{
    char *raw = pretty ? cJSON_Print(value) : cJSON_PrintUnformatted(value);
    char *text = g_utf8_make_valid(raw ? raw : "null", -1);
    cJSON_free(raw);
    return text;
}

cJSON *json_get(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

const char *json_string(const cJSON *object, const char *key, const char *fallback)
{
    const char *value = cJSON_GetStringValue(json_get(object, key));
    return value ? value : fallback;
}

double json_number(const cJSON *object, const char *key, double fallback)
{
    const cJSON *member = json_get(object, key);
    if (cJSON_IsNumber(member)) {
        return isfinite(member->valuedouble) ? member->valuedouble : fallback;
    }
    if (!cJSON_IsString(member)) {
        return fallback;
    }
    char *end = NULL;
    double value = g_ascii_strtod(member->valuestring, &end);
    bool whole = end != member->valuestring && end[strspn(end, " \t")] == '\0';
    return whole && isfinite(value) ? value : fallback;
}

gint64 json_int(const cJSON *object, const char *key, gint64 fallback)
{
    double value = json_number(object, key, NAN);
    return fabs(value) <= LARGEST_EXACT_INTEGER ? (gint64)value : fallback;
}

bool json_bool(const cJSON *object, const char *key, bool fallback)
{
    const cJSON *member = json_get(object, key);
    return cJSON_IsBool(member) ? cJSON_IsTrue(member) : fallback;
}

void json_set(cJSON *object, const char *key, cJSON *value)
{
    if (json_get(object, key)) {
        cJSON_ReplaceItemInObjectCaseSensitive(object, key, value);
    } else {
        cJSON_AddItemToObject(object, key, value);
    }
}

void json_set_string(cJSON *object, const char *key, const char *value)
{
    json_set(object, key, cJSON_CreateString(value ? value : ""));
}

void json_set_number(cJSON *object, const char *key, double value)
{
    json_set(object, key, cJSON_CreateNumber(value));
}

void json_set_bool(cJSON *object, const char *key, bool value)
{
    json_set(object, key, cJSON_CreateBool(value));
}

cJSON *json_append_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

void json_append_string(cJSON *array, const char *value)
{
    cJSON_AddItemToArray(array, cJSON_CreateString(value));
}
