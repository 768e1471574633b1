/* Chat Completions, as OpenAI, llama-server, vLLM, OpenRouter, Gemini and Azure speak it. */
#include <string.h>

#include "llm/protocols/protocol.h"

void llm_chat_add_prompt(cJSON *body, const LlmRequest *request)
{
    cJSON *messages = cJSON_AddArrayToObject(body, "messages");
    if (*request->system) {
        llm_history_add_text(messages, "system", request->system);
    }
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, request->history) {
        cJSON_AddItemToArray(messages, cJSON_Duplicate(item, true));
    }
    cJSON_ArrayForEach (item, request->tools) {
        cJSON *tool = json_append_object(llm_json_ensure(body, "tools", cJSON_Array));
        json_set_string(tool, "type", "function");
        json_set(tool, "function", cJSON_Duplicate(item, true));
    }
}

/* Most compatible servers ignore max_completion_tokens, which would leave the reply unbounded.
 * The few that insist on it say so. */
static cJSON *build(const LlmRequest *request)
{
    cJSON *body = cJSON_CreateObject();
    bool newer_name = request->quirks & LLM_QUIRK_NO_MAX_TOKENS;
    json_set_string(body, "model", request->model);
    json_set_number(body, newer_name ? "max_completion_tokens" : "max_tokens", request->max_output);
    json_set_bool(body, "stream", true);
    if (!(request->quirks & LLM_QUIRK_NO_STREAM_OPTIONS)) {
        json_set_bool(cJSON_AddObjectToObject(body, "stream_options"), "include_usage", true);
    }
    if (request->effort) {
        json_set_string(body, "reasoning_effort", request->effort);
    }
    llm_chat_add_prompt(body, request);
    return body;
}

static cJSON *first_choice(const cJSON *document)
{
    return cJSON_GetArrayItem(llm_json_list(document, "choices"), 0);
}

/* Gemini sends no index, or the same one for every call. Then an id or a name starts a new call. */
static bool continues(const cJSON *call, const cJSON *delta)
{
    const char *id = json_string(delta, "id", "");
    gint64 index = json_int(delta, "index", -1);
    if (index >= 0 && index != json_int(call, "index", -1)) {
        return false;
    }
    if (*id && json_get(call, "id")) {
        return llm_json_is(call, "id", id);
    }
    return index >= 0 || !*json_string(json_get(delta, "function"), "name", "");
}

static cJSON *call_for(cJSON *calls, const cJSON *delta)
{
    cJSON *found = NULL;
    cJSON *call = NULL;
    cJSON_ArrayForEach (call, calls) {
        found = continues(call, delta) ? call : found;
    }
    return found || cJSON_GetArraySize(calls) >= LLM_MAX_PARTS ? found : json_append_object(calls);
}

static void fold_call(cJSON *call, const cJSON *delta)
{
    cJSON *function = llm_json_ensure(call, "function", cJSON_Object);
    const cJSON *news = json_get(delta, "function");
    llm_json_copy(call, delta, "index");
    llm_json_copy(call, delta, "extra_content");
    if (*json_string(delta, "id", "")) {
        llm_json_copy(call, delta, "id");
    }
    if (*json_string(news, "name", "")) {
        llm_json_copy(function, news, "name");
    }
    if (cJSON_IsObject(json_get(news, "arguments"))) {
        llm_json_copy(function, news, "arguments");
    }
    llm_json_extend(function, "arguments", json_string(news, "arguments", NULL));
}

/* OpenRouter streams a signed thought as many parts, and wants it back as one. */
static void fold_reasoning(cJSON *details, const cJSON *part)
{
    cJSON *last = details->child ? details->child->prev : NULL;
    if (llm_json_is(part, "type", "reasoning.text") &&
        llm_json_is(last, "type", "reasoning.text") &&
        json_int(part, "index", 0) == json_int(last, "index", 0)) {
        llm_json_extend(last, "text", json_string(part, "text", NULL));
        llm_json_extend(last, "signature", json_string(part, "signature", NULL));
    } else {
        cJSON_AddItemToArray(details, cJSON_Duplicate(part, true));
    }
}

/* Some servers give content as a list of parts. */
static char *content_text(const cJSON *message)
{
    GString *text = g_string_new(json_string(message, "content", ""));
    const cJSON *part = NULL;
    cJSON_ArrayForEach (part, llm_json_list(message, "content")) {
        g_string_append(text, json_string(part, "text", ""));
    }
    return g_string_free(text, false);
}

static void fold_delta(cJSON *message, const cJSON *delta)
{
    g_autofree char *text = content_text(delta);
    llm_json_extend(message, "content", text);
    llm_json_extend(message, "refusal", json_string(delta, "refusal", NULL));
    llm_json_extend(message, "reasoning_content", json_string(delta, "reasoning_content", NULL));
    const cJSON *part = NULL;
    cJSON_ArrayForEach (part, llm_json_list(delta, "reasoning_details")) {
        fold_reasoning(llm_json_ensure(message, "reasoning_details", cJSON_Array), part);
    }
    cJSON_ArrayForEach (part, llm_json_list(delta, "tool_calls")) {
        cJSON *call = call_for(llm_json_ensure(message, "tool_calls", cJSON_Array), part);
        if (call) {
            fold_call(call, part);
        }
    }
}

/* The usage follows the finish reason, so only the stream's end completes a reply. */
static bool fold(cJSON *document, const cJSON *event)
{
    llm_json_copy(document, event, "usage");
    const cJSON *news = first_choice(event);
    if (!news) {
        return false;
    }
    cJSON *choices = llm_json_ensure(document, "choices", cJSON_Array);
    cJSON *choice = choices->child ? choices->child : json_append_object(choices);
    fold_delta(llm_json_ensure(choice, "message", cJSON_Object), json_get(news, "delta"));
    if (*json_string(news, "finish_reason", "")) {
        llm_json_copy(choice, news, "finish_reason");
    }
    return false;
}

static LlmStop read_stop(const char *reason)
{
    if (!reason || strcmp(reason, "error") == 0 || strcmp(reason, "abort") == 0) {
        return LLM_STOP_NONE;
    }
    if (strstr(reason, "length") || g_ascii_strcasecmp(reason, "max_tokens") == 0) {
        return LLM_STOP_CUT_OFF;
    }
    return g_str_has_prefix(reason, "content_filter") ? LLM_STOP_REFUSED : LLM_STOP_DONE;
}

static void read_usage(const cJSON *usage, LlmTokens *tokens)
{
    const cJSON *details = json_get(usage, "prompt_tokens_details");
    tokens->input = llm_json_tokens(usage, "prompt_tokens");
    tokens->cache_read = llm_json_tokens(details, "cached_tokens");
    tokens->cache_write = llm_json_tokens(details, "cache_write_tokens");
    /* Gemini counts thinking only in the total. */
    gint64 beyond_input = llm_json_tokens(usage, "total_tokens") - tokens->input;
    tokens->output = MAX(llm_json_tokens(usage, "completion_tokens"), beyond_input);
    tokens->billed_usd = json_number(usage, "cost", 0);
}

static void read_reply(const cJSON *document, LlmReply *reply)
{
    const cJSON *message = json_get(first_choice(document), "message");
    g_autofree char *text = content_text(message);
    g_string_append(reply->text, text);
    const cJSON *call = NULL;
    cJSON_ArrayForEach (call, llm_json_list(message, "tool_calls")) {
        const cJSON *function = json_get(call, "function");
        llm_reply_add_call(reply, json_string(call, "id", NULL),
                           json_string(function, "name", NULL), json_get(function, "arguments"));
    }
    reply->stop = read_stop(json_string(first_choice(document), "finish_reason", NULL));
    if (*json_string(message, "refusal", "")) {
        reply->stop = LLM_STOP_REFUSED;
        reply->stop_detail = json_string(message, "refusal", NULL);
    }
    read_usage(json_get(document, "usage"), &reply->tokens);
}

static void add_call(cJSON *calls, const LlmCall *call, const cJSON *original)
{
    g_autofree char *arguments = llm_call_arguments_text(call);
    cJSON *entry = json_append_object(calls);
    json_set_string(entry, "id", call->id);
    json_set_string(entry, "type", "function");
    llm_json_copy(entry, original, "extra_content");
    cJSON *function = cJSON_AddObjectToObject(entry, "function");
    json_set_string(function, "name", call->name);
    json_set_string(function, "arguments", arguments);
}

static void add_reply(cJSON *history, const LlmReply *reply)
{
    const cJSON *original = json_get(first_choice(reply->document), "message");
    cJSON *message = json_append_object(history);
    json_set_string(message, "role", "assistant");
    json_set_string(message, "content", reply->text->str);
    llm_json_copy(message, original, "reasoning_content");
    llm_json_copy(message, original, "reasoning_details");
    for (unsigned i = 0; i < reply->calls->len; i++) {
        add_call(llm_json_ensure(message, "tool_calls", cJSON_Array), reply->calls->pdata[i],
                 cJSON_GetArrayItem(json_get(original, "tool_calls"), (int)i));
    }
}

static void add_results(cJSON *history, const GPtrArray *calls)
{
    for (unsigned i = 0; i < calls->len; i++) {
        const LlmCall *call = calls->pdata[i];
        cJSON *message = json_append_object(history);
        json_set_string(message, "role", "tool");
        json_set_string(message, "tool_call_id", call->id);
        json_set_string(message, "content", call->result);
    }
}

const LlmProtocol LLM_CHAT = {
    .provider = "chat",
    .route = "/chat/completions",
    .build = build,
    .fold = fold,
    .read = read_reply,
    .add_reply = add_reply,
    .add_results = add_results,
    .add_text = llm_history_add_text,
};
