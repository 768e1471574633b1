#include "src/gate/attribution.h"

#include "analyzers/compare/grounds.h"
#include "analyzers/text/code_shape.h"
#include "analyzers/text/fingerprint.h"

/* A finding's statement and grounds, on both sides of the change. */
typedef struct {
    const Finding *finding;
    Grounds *now, *then; /* no `then` if the base lacks the statement */
    Anchor old;
} FindingSides;

static const Statement *statement_before(const Revision *before, const FindingSides *sides,
                                         const TokenizedFile *tokenized)
{
    const Anchor *now = &sides->finding->anchor;
    const char *function = tokenized_function_name(now->tokenized, now->statement->span.end - 1);
    const Statement *same = fingerprint_find(tokenized, function, sides->finding->fingerprint);
    return same ? same
                : grounds_find(sides->now, before->clauses, before->analysis, tokenized, function,
                               true);
}

/* In the same file, or in another that the change moved it from. */
static void find_before(Gate *gate, const Revision *before, FindingSides *sides)
{
    const Anchor *now = &sides->finding->anchor;
    const TokenizedFile *tokenized =
        tokenized_files_find(before->tokenized_files, gate_old_path(gate, now->tokenized->path));
    const Statement *statement = tokenized ? statement_before(before, sides, tokenized) : NULL;
    bool moved = !edits_adding(gate->edits, now->tokenized, now->line);
    for (unsigned i = 0; moved && !statement && i < gate->change->touched->len; i++) {
        const Touched *touched = gate->change->touched->pdata[i];
        tokenized = touched->before
                        ? tokenized_files_find(before->tokenized_files, touched->old_path)
                        : NULL;
        statement = tokenized ? statement_before(before, sides, tokenized) : NULL;
    }
    if (statement) {
        sides->old = (Anchor){tokenized, statement->span,
                              tokenized_line(tokenized, statement->span.start), statement};
        sides->then = grounds_new(before->clauses, before->analysis, tokenized, statement);
    }
}

static const Regression *regression_at(const Gate *gate, const Finding *finding)
{
    const GArray *regressions = gate->comparison->regressions;
    const Anchor *anchor = &finding->anchor;
    for (unsigned i = 0; i < regressions->len; i++) {
        const Regression *regression = &g_array_index(regressions, Regression, i);
        const FlowStep *sink = flow_sink(regression->flow);
        if ((regression->is_lead || finding->origin != ORIGIN_STATIC) &&
            sink->file == anchor->tokenized->file &&
            tokenized_statement_at(anchor->tokenized, sink->line) == anchor->statement) {
            return regression;
        }
    }
    return NULL;
}

/* Only a proof that succeeds at the base shows a bug to be older. One that fails there may just
 * not build, so it blames the change; one that could not run says nothing. */
static ProofStatus prove_before(Gate *gate, const Revision *before, const FindingSides *sides)
{
    const Finding *finding = sides->finding;
    if (finding->verdict != VERDICT_PROVEN || !finding->proof) {
        return PROOF_NOT_RUN;
    }
    g_autoptr(GArray) no_trace = g_array_new(false, false, sizeof(TraceStep));
    Claim claim = *finding->claim;
    claim.path =
        (char *)(sides->then ? sides->old.tokenized->path : gate_old_path(gate, claim.path));
    claim.line = sides->old.line;
    claim.trace = no_trace;
    if (source_tree_find(before->analysis->tree, claim.path) == NONE) {
        return PROOF_NOT_RUN;
    }
    g_autoptr(Proof) proof =
        prover_repeat(gate->audit->prover, before->analysis, &claim, finding->proof);
    return proof->status;
}

/* A claimed trace may take ways that the call graph does not know. */
static bool trace_is_new(const Gate *gate, const Finding *finding)
{
    for (unsigned i = 0; i < finding->trace->len; i++) {
        const FindingSite *step = &g_array_index(finding->trace, FindingSite, i);
        const Function *function =
            step->tokenized->ir ? ir_function_at(step->tokenized->ir, step->line) : NULL;
        if (function != anchor_function(&finding->anchor) &&
            edits_adding(gate->edits, step->tokenized, step->line)) {
            return true;
        }
    }
    return false;
}

/* A new `log(len)` makes no overflow, but any statement can make a use after free or a race. */
static bool rests_on_values(const Finding *finding)
{
    static const char *const BY_VALUE[] = {"bounds", "injection", "path", "request", NULL};
    return g_strv_contains(BY_VALUE, finding_family(finding));
}

static bool is_same_function(const Anchor *then, const Anchor *now)
{
    g_autofree char *before = shape_body(then->tokenized, anchor_function(then));
    g_autofree char *after = shape_body(now->tokenized, anchor_function(now));
    return g_str_equal(before, after);
}

static const char *edit_of(const FindingSides *sides)
{
    if (!sides->then) {
        return "the cited code is new";
    }
    if (!grounds_same_values(sides->then, sides->now)) {
        return "the values that it uses are computed differently";
    }
    return rests_on_values(sides->finding) || is_same_function(&sides->old, &sides->finding->anchor)
               ? NULL
               : "its function has changed";
}

/* An edit only suggests blame. The verifier may overrule that in a function that the base has, and
 * that has lost no check. */
static bool verifier_clears(const Gate *gate, const Finding *finding)
{
    const Comparison *comparison = gate->comparison;
    const Program *program = gate->audit->workspace->analysis->program;
    const TokenizedFile *tokenized = finding->anchor.tokenized;
    const Function *function = anchor_function(&finding->anchor);
    if (!finding->predates || !function || !comparison->then) {
        return false;
    }
    FunctionId id = program_file_functions(program, tokenized->file).first +
                    (FunctionId)(function - tokenized->ir->functions.at);
    for (unsigned i = 0; i < comparison->weakenings->len; i++) {
        if (g_array_index(comparison->weakenings, Weakening, i).function == id) {
            return false;
        }
    }
    return knowledge_has_function(comparison->then,
                                  function_key(program, &comparison->difference, id));
}

static const char *difference_of(const Gate *gate, const FindingSides *sides,
                                 const char **acquittal)
{
    GroundsChange change = sides->then ? grounds_compare(sides->then, sides->now) : GROUNDS_HOLD;
    if (change != GROUNDS_HOLD) {
        return GROUNDS_CHANGE_PHRASES[change];
    }
    const char *edit = edit_of(sides);
    if (edit && !verifier_clears(gate, sides->finding)) {
        return edit;
    }
    if (trace_is_new(gate, sides->finding)) {
        return "a step of its trace is new";
    }
    *acquittal = edit ? "older: its code is edited, and the verifier finds the bug there before"
                      : *acquittal;
    return sides->finding->introduced ? "the verifier traces it to the change" : NULL;
}

/* Why the change is to blame, or NULL. `acquittal` may be set to why it is not. */
static char *blame(Gate *gate, const Finding *finding, const char **acquittal)
{
    const Regression *regression = regression_at(gate, finding);
    if (finding->origin == ORIGIN_STATIC && finding->verdict != VERDICT_PROVEN) {
        *acquittal = "older: the base has the same unchecked flow";
        return regression ? gate_explain(gate, regression) : NULL;
    }
    if (regression && finding->verdict != VERDICT_PROVEN) {
        return gate_explain(gate, regression);
    }
    const Revision *before = gate_before(gate);
    if (!before) {
        return g_strdup("the base could not be read again, to tell whether it is older");
    }
    g_autoptr(Grounds) now = gate_grounds(gate, &finding->anchor);
    FindingSides sides = {finding, now};
    find_before(gate, before, &sides);
    g_autoptr(Grounds) then G_GNUC_UNUSED = sides.then;
    ProofStatus proof = prove_before(gate, before, &sides);
    if (proof != PROOF_NOT_RUN) {
        *acquittal = "older: the same proof succeeds at the base";
        return proof == PROOF_PROVEN ? NULL
                                     : g_strdup("the proof succeeds here and not at the base");
    }
    return regression ? gate_explain(gate, regression)
                      : g_strdup(difference_of(gate, &sides, acquittal));
}

void attribute_findings(Gate *gate, const GPtrArray *findings)
{
    for (unsigned i = 0; i < findings->len; i++) {
        RecordFinding *entry = gate->audit->record->findings->pdata[i];
        const Finding *finding = findings->pdata[i];
        if (finding->verdict != VERDICT_REJECTED) {
            const char *acquittal = "older: its code, its checks and its routes are as at the base";
            g_autofree char *reason = blame(gate, finding, &acquittal);
            entry->introduced = reason ? TRISTATE_YES : TRISTATE_NO;
            node_set_text(&entry->attribution, reason ? reason : acquittal);
        }
    }
}
