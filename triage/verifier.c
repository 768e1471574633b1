#include "triage/verifier.h"

#include "base/error.h"
#include "base/text.h"
#include "rules/loader/data.h"
#include "triage/verifier_prompt.h"

#define FULL_CHECK_TURNS 16
#define OUTSIDE_AGENT_TOKENS 100000
#define MAX_CITATIONS 32

typedef enum {
    OPINION_CONFIRMED,
    OPINION_REFUTED,
    OPINION_UNSURE,
} VerifierAnswer;

static const char *const OPINIONS[] = {"confirmed", "refuted", "unsure", NULL};

/* A comment or a test may be cited in support, but one citation at least must be product code. */
static bool read_citations(TokenizedFiles *tokenized_files, const cJSON *answer, GArray *sites,
                           GError **error)
{
    const cJSON *entry = NULL;
    cJSON_ArrayForEach (entry, json_get(answer, "citations")) {
        Citation citation = {json_string(entry, "path", ""),
                             CLAMP(json_int(entry, "line", 0), 0, G_MAXINT32),
                             json_string(entry, "quote", ""), ""};
        Anchor anchor;
        g_autoptr(GError) problem = NULL;
        if (!citation_anchor(tokenized_files, &citation, &anchor, NULL, &problem)) {
            if (problem->code != CITATION_ERROR_NO_CODE &&
                problem->code != CITATION_ERROR_TEST_CODE) {
                return fail(error, "%s", problem->message);
            }
        } else if (sites->len < MAX_CITATIONS &&
                   !sites_have(sites, anchor.tokenized, anchor.line)) {
            sites_add(sites, anchor.tokenized, anchor.line, NULL);
        }
    }
    return sites->len > 0 || fail(error, "it cites no line of product code");
}

static bool read_judgement(TokenizedFiles *tokenized_files, const cJSON *answer,
                           VerifierAnswer *out, GArray *sites, GError **error)
{
    int judgement = text_choice(json_string(answer, "verdict", ""), OPINIONS);
    if (judgement < 0) {
        return fail(error, "its verdict is not confirmed, refuted or unsure");
    }
    *out = (VerifierAnswer)judgement;
    return judgement == OPINION_UNSURE || read_citations(tokenized_files, answer, sites, error);
}

static void read_scope(const Verifier *verifier, Finding *finding, const cJSON *answer)
{
    if (!json_bool(answer, "out_of_scope", false)) {
        return;
    }
    if (verifier->threat_model) {
        const char *reason = json_string(answer, "reason", "");
        finding->out_of_scope = g_strdup(*reason ? reason : "the threat model excludes it");
    } else {
        g_ptr_array_add(finding->repairs, g_strdup("the verifier called it out of scope, which "
                                                   "counts for nothing without a threat model"));
    }
}

void verifier_apply(const Verifier *verifier, Finding *finding, const cJSON *answer)
{
    const char *reason = json_string(answer, "reason", "");
    VerifierAnswer judgement = OPINION_UNSURE;
    g_autoptr(GError) error = NULL;
    g_array_set_size(finding->citations, 0);
    g_clear_pointer(&finding->out_of_scope, g_free);
    bool valid =
        read_judgement(verifier->tokenized_files, answer, &judgement, finding->citations, &error);
    if (valid && judgement == OPINION_CONFIRMED) {
        severity_parse(json_string(answer, "severity", ""), &finding->claim->severity);
        finding->introduced = json_bool(answer, "introduced", false);
        read_scope(verifier, finding, answer);
    }
    if (finding->verdict == VERDICT_PROVEN) {
        if (valid && judgement == OPINION_REFUTED) {
            g_ptr_array_add(finding->questions,
                            g_strdup_printf("The verifier disagrees with the proof: %s", reason));
        }
    } else if (!valid) {
        g_autofree char *cause =
            g_strdup_printf("the verifier's answer was set aside: %s", error->message);
        finding_fail(finding, cause);
    } else if (judgement == OPINION_UNSURE) {
        finding_judge(finding, VERDICT_UNVERIFIED,
                      g_strdup_printf("the verifier was unsure: %s", reason));
    } else if (judgement == OPINION_REFUTED) {
        finding->rejection = "refuted";
        finding_judge(finding, VERDICT_REJECTED, g_strdup_printf("refuted: %s", reason));
    } else {
        finding_judge(finding, VERDICT_CONFIRMED,
                      g_strdup(*reason ? reason : "the verifier agrees"));
    }
}

bool verifier_check_answer(TokenizedFiles *tokenized_files, const cJSON *answer, GError **error)
{
    g_autoptr(GArray) sites = sites_new();
    g_autoptr(GError) problem = NULL;
    VerifierAnswer judgement;
    return read_judgement(tokenized_files, answer, &judgement, sites, &problem) ||
           fail(error, "%s; only `unsure` needs no exact quote from the code", problem->message);
}

static char *check(const cJSON *answer, void *data)
{
    g_autoptr(GError) error = NULL;
    bool sound = verifier_check_answer(((const Verifier *)data)->tokenized_files, answer, &error);
    return sound ? NULL : g_strdup(error->message);
}

static char *run_tool(const char *name, const cJSON *arguments, void *data, GError **error)
{
    return tools_run(((const Verifier *)data)->tools, name, arguments, error);
}

static cJSON *ask(const Verifier *verifier, const Finding *finding, bool full, GError **error)
{
    g_autofree char *prompt =
        verifier_prompt_write(verifier, finding, llm_model_prompt_room(verifier->model));
    LlmConversation conversation = {
        .system = embedded_text(RULE_FILES, "prompts/verifier.md"),
        .prompt = prompt,
        .run_tool = run_tool,
        .closing = {"report_verdict", "Ends the review with your verdict on the claim.",
                    embedded_text(RULE_FILES, "prompts/verdict.schema.json")},
        .check = check,
        .data = (void *)verifier,
        .max_turns = full ? FULL_CHECK_TURNS : 1,
        .priority = {.verifies = true, .rank = finding->rank},
        .salt = full ? "full" : "light",
    };
    if (full) {
        tools_offer(verifier->tools, &conversation);
    }
    return llm_converse(verifier->model, &conversation, NULL, error);
}

static bool raises(const cJSON *answer)
{
    Severity severity = SEVERITY_LOW;
    severity_parse(json_string(answer, "severity", ""), &severity);
    return severity >= SEVERITY_HIGH &&
           text_choice(json_string(answer, "verdict", ""), OPINIONS) != OPINION_REFUTED;
}

void verifier_check(const Verifier *verifier, Finding *finding)
{
    bool full = finding->claim->severity >= SEVERITY_HIGH;
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) answer = ask(verifier, finding, full, &error);
    if (answer && !full && raises(answer)) {
        cJSON_Delete(answer);
        answer = ask(verifier, finding, true, &error);
    }
    if (answer) {
        verifier_apply(verifier, finding, answer);
        finding->predates =
            finding->verdict == VERDICT_CONFIRMED && !json_bool(answer, "introduced", true) &&
            verifier_prompt_shows_change(verifier, finding, llm_model_prompt_room(verifier->model));
    } else if (finding->verdict != VERDICT_PROVEN) {
        finding_fail(finding, error->message);
    }
}

char *verifier_brief(const Verifier *verifier, const Finding *finding)
{
    g_autofree char *prompt = verifier_prompt_write(verifier, finding, OUTSIDE_AGENT_TOKENS);
    return g_strconcat(embedded_text(RULE_FILES, "prompts/verifier.md"), "\n", prompt, NULL);
}
