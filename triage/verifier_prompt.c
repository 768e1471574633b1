#include "triage/verifier_prompt.h"

#include <string.h>

#include "analyzers/text/fingerprint.h"
#include "base/text.h"
#include "rules/loader/data.h"
#include "rules/loader/secrets.h"
#include "triage/verifier_context.h"

#define MOST_LINES_AROUND 120
#define LINES_AROUND_DATA 15
#define TOKENS_PER_LINE 16
#define BYTES_PER_TOKEN 3
#define LONGEST_LINE 400
#define MOST_CONTEXT_BYTES 12000

/* The tag holds a hash of the text, so the text cannot close it. */
static void add_data(GString *out, const char *heading, const char *text)
{
    if (!*text) {
        return;
    }
    g_autofree char *masked = g_strchomp(g_strdup(text));
    secrets_mask(masked);
    g_autofree char *tag = fingerprint_text(masked);
    g_string_append_printf(out, "## %s\n\n<data-%.8s>\n%s\n</data-%.8s>\n\n", heading, tag, masked,
                           tag);
}

static void append_cut(GString *out, const char *label, const char *text, size_t limit)
{
    if (!*text) {
        return;
    }
    size_t length = MIN(strlen(text), limit);
    g_autofree char *kept = g_utf8_make_valid(text, (gssize)length);
    g_string_append_printf(out, "%s%s%s\n", label, kept, text[length] ? " [cut for size]" : "");
}

static void add_threat_model(GString *out, const char *threat_model, size_t limit)
{
    if (!threat_model) {
        g_string_append(out, "The project has no threat model. Take all input from outside the "
                             "program as untrusted, and do not set `out_of_scope`.\n\n");
        return;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    append_cut(text, "", threat_model, limit);
    add_data(out, "The project's threat model", text->str);
}

static void add_claim(GString *out, const Claim *claim, size_t limit)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_append_printf(text, "Place: %s:%u\n", claim->path, claim->line);
    append_cut(text, "Function: ", claim->function, limit);
    append_cut(text, "Class: ", claim->bug_class, limit);
    append_cut(text, "Title: ", claim->title, limit);
    append_cut(text, "Impact: ", claim->impact, limit);
    append_cut(text, "Input: ", claim->input, limit);
    append_cut(text, "Quote:\n", claim->quote, limit);
    append_cut(text, "Proof sketch:\n", claim->proof.text, limit);
    append_cut(text, "Driver:\n", claim->proof.driver, limit);
    add_data(out, "The claim", text->str);
}

static void add_unrun_test(GString *out, const Claim *claim, size_t limit)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_cut(text, "", claim->proof.source, limit);
    add_data(out, "The claim's test, which was not run", text->str);
}

static void add_earlier(GString *out, const char *code, size_t limit)
{
    if (!code) {
        return;
    }
    g_autofree char *masked = g_strdup(code);
    secrets_mask(masked);
    g_autoptr(GString) text = g_string_new(NULL);
    append_cut(text, "", masked, limit);
    g_string_append_printf(out, "%s\n", embedded_text(RULE_FILES, "prompts/recheck.md"));
    add_data(out, "The old code, which is no longer there", text->str);
}

/* Returns the lines that it shows. */
static Lines add_code(GString *out, const Anchor *anchor, uint32_t around)
{
    const TokenizedFile *tokenized = anchor->tokenized;
    const Function *function = anchor_function(anchor);
    uint32_t start = function ? tokenized_line(tokenized, function->span.start) : 1;
    uint32_t end = tokenized_line(tokenized, function ? function->span.end - 1 : UINT32_MAX);
    around = function ? around : MIN(around, LINES_AROUND_DATA);
    uint32_t first = MAX(start, anchor->line - MIN(anchor->line, around));
    uint32_t last = MIN(end, anchor->line + around);

    /* Masked as a whole, since a key may begin above the first line shown. */
    g_autofree char *masked = g_strdup(tokenized->source->text);
    secrets_mask(masked);
    g_autoptr(GString) text = g_string_new(first > start ? "[earlier lines left out]\n" : "");
    for (uint32_t line = first; line <= last; line++) {
        Span span = tokenized_span(tokenized, line, line);
        g_autofree char *code = g_strchomp(g_strndup(masked + span.start, span.end - span.start));
        g_autofree char *label = g_strdup_printf("%u| ", line);
        append_cut(text, label, *code ? code : " ", LONGEST_LINE);
    }
    g_string_append(text, last < end ? "[later lines left out]" : "");
    add_data(out, "The code", text->str);
    return (Lines){tokenized->file, first, last};
}

static void add_sites(GString *out, const char *heading, const GArray *sites)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < sites->len; i++) {
        const FindingSite *site = &g_array_index(sites, FindingSite, i);
        g_autofree char *line = source_lines(site->tokenized->source, site->line, site->line);
        secrets_mask(line);
        g_autofree char *code = text_one_line(line, LONGEST_LINE);
        g_autofree char *note = text_one_line(site->note ? site->note : "", LONGEST_LINE);
        g_string_append_printf(text, "%s:%u: %s\n    %s\n", site->tokenized->path, site->line, note,
                               code);
    }
    add_data(out, heading, text->str);
}

static void add_questions(GString *out, const GPtrArray *questions)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < questions->len; i++) {
        append_cut(text, "- ", questions->pdata[i], LONGEST_LINE);
    }
    add_data(out, "Doubts raised by the static analysis", text->str);
}

static void add_proof(GString *out, const Proof *proof, size_t limit)
{
    if (!proof || proof->status == PROOF_NOT_RUN) {
        return;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    static const char *const OUTCOMES[] = {
        [PROOF_NOT_PROVEN] = "Not proven: ",
        [PROOF_DEMONSTRATED] = "Demonstrated, which shows what the code does, and not that this is "
                               "wrong or that input can cause it: ",
        [PROOF_PROVEN] = "Proven: ",
    };
    append_cut(text, OUTCOMES[proof->status], proof->reason, limit);
    append_cut(text, "Test:\n", proof->source, limit);
    append_cut(text, "Output:\n", proof->output, limit);
    add_data(out, "A test that was run (one that fails to prove the bug refutes nothing)",
             text->str);
}

static void add_change(GString *out, GHashTable *diffs, const char *path, size_t limit)
{
    const char *diff = diffs ? g_hash_table_lookup(diffs, path) : NULL;
    diff = diff || !diffs ? diff : g_hash_table_lookup(diffs, "");
    if (diff) {
        g_autofree char *masked = g_strdup(diff);
        secrets_mask(masked);
        g_autoptr(GString) text = g_string_new(NULL);
        append_cut(text, "", masked, limit);
        add_data(out, "The change under review (set `introduced` if it causes or exposes the bug)",
                 text->str);
    }
}

static size_t limit_of_part(gint64 token_budget)
{
    return CLAMP(token_budget * BYTES_PER_TOKEN / 10, 300, 16000);
}

bool verifier_prompt_shows_change(const Verifier *verifier, const Finding *finding,
                                  gint64 token_budget)
{
    const char *diff =
        verifier->diffs ? g_hash_table_lookup(verifier->diffs, finding->claim->path) : NULL;
    return diff && strlen(diff) <= limit_of_part(token_budget);
}

char *verifier_prompt_write(const Verifier *verifier, const Finding *finding, gint64 token_budget)
{
    size_t limit = limit_of_part(token_budget);
    GString *out = g_string_new(NULL);
    g_string_append_printf(out, "# A claimed bug in %s\n\n", verifier->system_name);
    add_threat_model(out, verifier->threat_model, 2 * limit);
    add_claim(out, finding->claim, limit);
    if (!finding->proof || finding->proof->status == PROOF_NOT_RUN) {
        add_unrun_test(out, finding->claim, limit);
    }
    add_earlier(out, finding->earlier_code, limit);
    Lines shown = add_code(out, &finding->anchor,
                           CLAMP(token_budget / 6 / TOKENS_PER_LINE, 5, MOST_LINES_AROUND));
    g_autofree char *context =
        verifier_context(verifier->tokenized_files, finding, shown,
                         CLAMP(token_budget * BYTES_PER_TOKEN / 10, 0, MOST_CONTEXT_BYTES));
    add_data(out, "Other code that may decide it", context);
    add_sites(out, "The claimed trace", finding->trace);
    add_sites(out, "Other places cited for the same bug", finding->also_at);
    add_sites(out, "A path from input that the static analysis found", finding->flow);
    add_sites(out, "Checks seen on the way, which may or may not be enough", finding->guards);
    add_questions(out, finding->questions);
    add_proof(out, finding->proof, limit);
    add_change(out, verifier->diffs, finding->claim->path, limit);
    return g_string_free(out, false);
}
