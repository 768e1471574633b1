/* A model's text. Whatever is found in it must fit the schema. */
#include <stdint.h>

#include "llm/answer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    g_autoptr(cJSON) schema = json_parse(
        "{\"required\": [\"findings\"], \"properties\": {\"findings\": {\"type\": \"array\"}}}",
        NULL);
    const char *problem = NULL;
    g_autoptr(cJSON) answer = llm_answer_find(text, schema, "{\"findings\": [1]}", &problem);
    g_assert(answer ? cJSON_IsArray(json_get(answer, "findings")) : problem != NULL);
    return 0;
}
