#include "analyzers/compare/bared_sinks.h"

#include "analyzers/dataflow/obligations.h"
#include "analyzers/dataflow/signals.h"
#include "analyzers/ir/operands.h"

static const Rule *rule_of_syntax(const Rules *rules, const IrFile *ir, RuleSyntax syntax)
{
    uint32_t language = rule_language(language_name(ir->language));
    const RulePattern *pattern = rules_find(rules, SUBJECT_SYNTAX, SYNTAX_NAMES[syntax]);
    while (pattern && !(pattern->rule->languages & language)) {
        pattern = pattern->next;
    }
    return pattern ? pattern->rule : NULL;
}

static void match_index(TermGraph *terms, const Rules *rules, SinkMatch *sink)
{
    const Op *op = terms_op(terms, sink->op);
    bool is_slice = op->flags & OP_RANGE;
    sink->syntax = is_slice               ? SYNTAX_SLICE
                   : op->flags & OP_WRITE ? SYNTAX_INDEX_WRITE
                                          : SYNTAX_INDEX;
    sink->place = ir_operand(terms->ir, op, is_slice ? 2 : 1);
    if (is_slice || !terms->traits->index_may_be_key) {
        sink->rule = rule_of_syntax(rules, terms->ir, sink->syntax);
    }
}

static void match_call(TermGraph *terms, SinkMatch *sink)
{
    const Op *op = terms_op(terms, sink->op);
    const Rule *rule = terms_rule(terms, sink->op, RULE_SINK);
    for (unsigned i = 0; rule && rule->lead == LEAD_ALWAYS && i < op->operand_count; i++) {
        if (call_selects(terms->ir, op, &rule->at, i)) {
            sink->rule = rule;
            sink->place = call_operand(terms->ir, op, i);
            sink->operand = i;
        }
    }
}

static Flow *flow_to(const TermGraph *terms, const SinkMatch *sink, char *what, char *reason)
{
    uint32_t line = ir_line(terms->ir, terms_op(terms, sink->op)->span.start);
    FlowStep step = {terms->file, line, sink->function, what};
    Flow flow = {.bug_class = sink->rule->bug_class,
                 .origin = "any caller",
                 .sink = what,
                 .steps = g_memdup2(&step, sizeof step),
                 .step_count = 1,
                 .sink_op = sink->op,
                 .answer = SINK_UNGUARDED,
                 .reason = reason,
                 .lead = true};
    return g_memdup2(&flow, sizeof flow);
}

static Flow *flow_to_access(Evaluation *evaluation, const Rules *rules, SinkMatch sink)
{
    TermGraph *terms = evaluation_terms(evaluation, sink.function);
    if (terms_op(terms, sink.op)->kind == OP_INDEX) {
        match_index(terms, rules, &sink);
    } else if (terms_op(terms, sink.op)->kind == OP_CALL) {
        match_call(terms, &sink);
    }
    if (!sink.rule || sink.rule->kind != RULE_SINK || sink.rule->need != NEED_BOUND ||
        sink.place == NONE) {
        return NULL;
    }
    g_autoptr(GString) reason = g_string_new(NULL);
    Judgement judgement = {.reason = reason};
    judge_sink(evaluation, &sink, &judgement);
    if (judgement.answer == SINK_PROVED) {
        return NULL;
    }
    GString *what = g_string_new(NULL);
    sink_spell(terms->ir, &sink, what);
    g_string_prepend(what, "a limit is lost on ");
    return flow_to(terms, &sink, g_string_free(what, false), g_strdup(reason->str));
}

static Flow *flow_to_assertion(Evaluation *evaluation, const Rules *rules, SinkMatch sink)
{
    const TermGraph *terms = evaluation_terms(evaluation, sink.function);
    sink.rule = rule_of_syntax(rules, terms->ir, SYNTAX_ASSERTION);
    /* One that a helper makes is reported there, if at all. */
    return sink.rule && !terms_callee(terms, sink.op)
               ? flow_to(terms, &sink, g_strdup("an assertion has replaced a test of a size"),
                         g_strdup("what was turned away ends the program"))
               : NULL;
}

Flow *bared_sink_find(const Analysis *analysis, const Rules *rules, const Weakening *weakening)
{
    g_autoptr(Evaluation) evaluation = evaluation_new(flows_values(analysis->flows));
    Flow *flow = NULL;
    for (unsigned i = 0; !flow && i < weakening->exposed->len; i++) {
        SinkMatch sink = {.function = weakening->function,
                          .op = g_array_index(weakening->exposed, OpId, i),
                          .syntax = SYNTAX_COUNT};
        flow = (weakening->kind == WEAKENING_ABORTS ? flow_to_assertion
                                                    : flow_to_access)(evaluation, rules, sink);
    }
    return flow;
}

void bared_sink_free(Flow *flow)
{
    g_free((char *)flow->sink);
    g_free((char *)flow->reason);
    g_free((FlowStep *)flow->steps);
    g_free(flow);
}
