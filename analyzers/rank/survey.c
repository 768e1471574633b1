#include "analyzers/rank/survey.h"

#include <string.h>

#include "analyzers/rank/history.h"
#include "analyzers/rank/words.h"
#include "base/text.h"

#define HISTORY_DEPTH 2000

Evidence *survey_add(Survey *survey, Term term, Spot spot, double amount, double merit)
{
    if (spot.function != NONE) {
        survey->functions[spot.function].amounts[term] += (float)amount;
    }
    Evidence *evidence = &survey->files[spot.file]->terms[term];
    return evidence_add(evidence, amount, spot.line, merit) ? evidence : NULL;
}

static void add_marks(Survey *survey, FileId file)
{
    const GArray *marks = flows_marks(survey->analysis->flows, file);
    for (guint i = 0; i < marks->len; i++) {
        const Mark *mark = &g_array_index(marks, Mark, i);
        Spot spot = {file, mark->function, mark->line};
        Evidence *best = survey_add(survey, (Term)mark->signal, spot, 1, mark->tainted);
        if (best) {
            evidence_describe(best, "%s", mark->text);
        }
    }
}

/* How much a flow is to be believed, up to 1. */
static double flow_strength(const Flow *flow)
{
    return (flow->checked ? 0.25 : 1) * (flow->weak ? 0.25 : 1) * (flow->guessed ? 0.5 : 1);
}

static void add_flow(Survey *survey, const Flow *flow)
{
    const Hop *sink = flow_sink(flow);
    double strength = flow_strength(flow);
    Spot end = {sink->file, sink->function, sink->line};
    Evidence *best =
        survey_add(survey, TERM_FLOWS, end, strength, strength + 0.1 / flow->hop_count);
    if (best) {
        evidence_describe(best, "input from %s reaches %s", flow->origin, flow->sink);
    }
    for (uint32_t i = 0; i + 1 < flow->hop_count; i++) {
        const Hop *hop = &flow->hops[i];
        if (hop->file == sink->file || hop->file == flow->hops[i + 1].file) {
            continue;
        }
        Spot spot = {hop->file, hop->function, hop->line};
        if ((best = survey_add(survey, TERM_CROSSING, spot, strength, strength))) {
            evidence_describe(best, "input from %s passes on its way to %s in %s", flow->origin,
                              flow->sink,
                              source_tree_file(survey->analysis->tree, sink->file)->path);
        }
    }
}

/* One function under measurement. */
typedef struct {
    Survey *survey;
    const Facts *facts;
    const Function *function;
    const char *name;
    Spot spot; /* its heading */
} Subject;

static Spot spot_at(const Subject *subject, uint32_t offset)
{
    return (Spot){subject->spot.file, subject->spot.function, facts_line(subject->facts, offset)};
}

static void add_exposure(const Subject *subject)
{
    const Exposure *exposure =
        flows_exposure(subject->survey->analysis->flows, subject->spot.function);
    uint32_t count = exposure->tainted_ops;
    if (count == 0 || !exposure->origin) {
        return;
    }
    Evidence *best = survey_add(subject->survey, TERM_EXPOSURE, subject->spot, count, count);
    if (best) {
        evidence_describe(best, "`%s` works on input from %s", subject->name, exposure->origin);
    }
}

static void add_ops(const Subject *subject)
{
    uint32_t branches = 0;
    for (uint32_t i = 0; i < subject->function->ops.count; i++) {
        const Op *op = &subject->facts->ops.at[subject->function->ops.first + i];
        branches += op->kind == OP_BRANCH;
        if (op->flags & (OP_NARROWING | OP_SIGN_CHANGE)) {
            bool narrows = op->flags & OP_NARROWING;
            Spot spot = spot_at(subject, op->span.start);
            Evidence *best = survey_add(subject->survey, TERM_CONVERSIONS, spot, 1, narrows);
            if (best) {
                evidence_describe(best, "an integer conversion can %s",
                                  narrows ? "lose bits" : "change the sign");
            }
        }
    }
    Evidence *best =
        branches ? survey_add(subject->survey, TERM_BRANCHING, subject->spot, branches, branches)
                 : NULL;
    if (best) {
        evidence_describe(best, "`%s` branches %u time%s", subject->name, branches,
                          plural(branches));
    }
}

/* `known` remembers, by Name, one more than the count of each name's words in the vocabulary. */
static void add_vocabulary(const Subject *subject, GArray *mentions, uint8_t *known)
{
    mentions_collect(subject->facts, subject->function, mentions);
    uint32_t count = 0;
    const Mention *first = NULL;
    for (guint i = 0; i < mentions->len; i++) {
        const Mention *mention = &g_array_index(mentions, Mention, i);
        if (!known[mention->name]) {
            const char *text = facts_text(subject->facts, mention->name);
            known[mention->name] = 1 + (stems_count(subject->survey->scheme->vocabulary, text) > 0);
        }
        if (known[mention->name] > 1 && !mention->literal) {
            count++;
            first = first ? first : mention;
        }
    }
    Evidence *best = first ? survey_add(subject->survey, TERM_VOCABULARY,
                                        spot_at(subject, first->offset), count, count)
                           : NULL;
    if (best) {
        evidence_describe(best, "names such as `%s` suggest attack surface",
                          facts_text(subject->facts, first->name));
    }
}

static uint32_t span_lines(const Facts *facts, Span span)
{
    return facts_line(facts, span.end) - facts_line(facts, span.start) + 1;
}

static void add_functions(Survey *survey, FileId file, const Facts *facts)
{
    g_autoptr(GArray) mentions = g_array_new(false, false, sizeof(Mention));
    g_autofree uint8_t *known = g_new0(uint8_t, facts->strings.count + 1);
    Range ids = program_file_functions(survey->analysis->program, file);
    for (uint32_t i = 0; i < ids.count; i++) {
        const Function *function = &facts->functions.at[i];
        if (function->flags & FUNCTION_TEST) {
            continue;
        }
        Spot heading = {file, ids.first + i, facts_line(facts, function->name_offset)};
        Subject subject = {survey, facts, function, facts_text(facts, function->qualified),
                           heading};
        add_exposure(&subject);
        add_ops(&subject);
        add_vocabulary(&subject, mentions, known);
        survey->functions[heading.function].amounts[TERM_SIZE] =
            (float)span_lines(facts, function->span);
    }
}

static void add_file(Survey *survey, FileId file, const Facts *facts)
{
    Spot whole = {file, NONE, 0};
    uint32_t lines = facts->lines.count;
    evidence_describe(survey_add(survey, TERM_SIZE, whole, lines, 0), "%u line%s to read", lines,
                      plural(lines));
    const char *path = source_tree_file(survey->analysis->tree, file)->path;
    unsigned words = stems_count(survey->scheme->vocabulary, path);
    if (words > 0) {
        evidence_describe(survey_add(survey, TERM_NAME, whole, words, 0),
                          "its path suggests attack surface");
    }
    add_marks(survey, file);
    add_functions(survey, file, facts);
}

void survey_add_history(Survey *survey, const char *cache_dir)
{
    g_autoptr(GArray) histories =
        history_read(survey->analysis->tree, survey->scheme, HISTORY_DEPTH, cache_dir);
    for (FileId file = 0; file < histories->len; file++) {
        const FileHistory *history = &g_array_index(histories, FileHistory, file);
        Spot whole = {file, NONE, 0};
        if (survey->files[file] && history->commits > 0) {
            evidence_describe(survey_add(survey, TERM_CHURN, whole, history->churn, 0),
                              "changed by %u recent commit%s", history->commits,
                              plural(history->commits));
        }
        if (survey->files[file] && history->fixes > 0) {
            evidence_describe(survey_add(survey, TERM_FIXES, whole, history->fix_weight, 0),
                              "repaired %u time%s before, last by %s", history->fixes,
                              plural(history->fixes), history->last_fix);
        }
    }
}

Survey *survey_new(const Analysis *analysis, const Scheme *scheme)
{
    uint32_t file_count = source_tree_count(analysis->tree);
    Survey *survey = g_new(Survey, 1);
    *survey = (Survey){analysis, scheme, g_new0(FileSurvey *, file_count),
                       g_new0(FunctionSurvey, program_function_count(analysis->program))};
    for (FileId file = 0; file < file_count; file++) {
        const Facts *facts = program_facts(analysis->program, file);
        if (facts) {
            survey->files[file] = g_new0(FileSurvey, 1);
            add_file(survey, file, facts);
        }
    }
    for (uint32_t i = 0; i < flows_count(analysis->flows); i++) {
        add_flow(survey, flows_get(analysis->flows, i));
    }
    return survey;
}

void survey_free(Survey *survey)
{
    for (FileId file = 0; file < source_tree_count(survey->analysis->tree); file++) {
        for (Term term = 0; survey->files[file] && term < TERM_COUNT; term++) {
            evidence_clear(&survey->files[file]->terms[term]);
        }
        g_free(survey->files[file]);
    }
    g_free(survey->files);
    g_free(survey->functions);
    g_free(survey);
}
