/* A model and the way to reach it. One handle serves any number of threads. */
#pragma once

#include "base/yaml.h"
#include "llm/budget.h"

typedef struct LlmModel LlmModel;

/* Texts are copied. The budget must outlive the model. */
typedef struct {
    const char *spec;      /* an alias, "PROVIDER/ID" or "command" */
    const char *base_url;  /* NULL: the provider's own, or what its usual variable names */
    const char *command;   /* a shell command line, for "command" */
    const char *catalogue; /* the text of rules/llm.yml */
    const Yaml *overrides; /* a map from the user, with any of LLM_OVERRIDE_KEYS; or NULL */
    const char *cache_dir; /* a folder for exchanges alone, made when needed; NULL: no cache */
    LlmBudget *budget;
    bool dry_run; /* no key is needed, and nothing can be sent */
    /* For a second model: the one that `base_url` was given for. Unless both have the same
     * provider `base_url` is ignored, so that no server gets another's key. */
    const LlmModel *primary;
    /* Told of waits and retries in a sentence, on any thread. May be NULL. */
    void (*notify)(const char *message, void *data);
    void *notify_data;
} LlmOptions;

/* What llm_model_new() reads from `overrides`. It ignores other keys. */
#define LLM_OVERRIDE_KEYS "aliases", "models", "network"

/* Sends nothing. Fails for a bad spec, URL or override, a missing key, or a cap in dollars on a
 * model with no known price. */
LlmModel *llm_model_new(const LlmOptions *options, GError **error);
void llm_model_free(LlmModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LlmModel, llm_model_free)

/* With any alias resolved: "anthropic/claude-opus-5-6". */
const char *llm_model_name(const LlmModel *model);

/* Where prompts go, fit to show: a URL without credentials, or the command's program. */
const char *llm_model_destination(const LlmModel *model);

/* False for a command, which is given no look-ups and answers in text. */
bool llm_model_has_tools(const LlmModel *model);

/* In tokens: the context window, and how much of it the system text and prompt may fill while
 * leaving room for look-ups and the answer. */
gint64 llm_model_window(const LlmModel *model);
gint64 llm_model_prompt_room(const LlmModel *model);

/* What one request of this size costs in dollars. Negative when the price is not known. */
double llm_model_cost(const LlmModel *model, gint64 input_tokens, gint64 output_tokens);

/* About how many tokens `text` takes, for any model. It errs on the high side for source code. */
gint64 llm_estimate_tokens(const char *text);
