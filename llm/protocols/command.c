/* A program as a model. The request is one string, and the document is {text, stop_reason}. */
#include "llm/protocols/protocol.h"

/* A program remembers nothing, so a repair turn retells the conversation. */
static cJSON *build(const LlmRequest *request)
{
    g_autoptr(GString) text = g_string_new(request->system);
    const cJSON *message = NULL;
    cJSON_ArrayForEach (message, request->history) {
        bool own = llm_json_is(message, "role", "assistant");
        g_string_append_printf(text,
                               own ? "%s<your_earlier_reply>\n%s\n</your_earlier_reply>" : "%s%s",
                               text->len ? "\n\n" : "", json_string(message, "content", ""));
    }
    return cJSON_CreateString(g_string_append_c(text, '\n')->str);
}

static void read_reply(const cJSON *document, LlmReply *reply)
{
    g_string_append(reply->text, json_string(document, "text", ""));
    reply->stop = llm_json_is(document, "stop_reason", "refusal")      ? LLM_STOP_REFUSED
                  : llm_json_is(document, "stop_reason", "max_tokens") ? LLM_STOP_CUT_OFF
                                                                       : LLM_STOP_DONE;
    reply->tokens.billed_usd = json_number(document, "total_cost_usd", 0);
}

static void add_reply(cJSON *history, const LlmReply *reply)
{
    llm_history_add_text(history, "assistant", reply->text->str);
}

const LlmProtocol LLM_COMMAND = {
    .provider = "command",
    .build = build,
    .read = read_reply,
    .add_reply = add_reply,
    .add_text = llm_history_add_text,
};
