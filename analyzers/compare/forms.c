#include "analyzers/compare/forms.h"

#include "analyzers/compare/clause_words.h"
#include "analyzers/text/stable_hash.h"

#define MAX_FORM_DEPTH 40
#define MAX_ADAPTERS 8
#define MAX_ARMS 8

struct FormReader {
    TermGraph *terms;
    const ValueForm *arguments;
    GHashTable *known; /* Term -> ValueForm */
    unsigned variable_count;
    unsigned depth;
};

static Form form_of_number(uint64_t number)
{
    uint32_t hash = (uint32_t)hash_mix(0, number);
    return (Form){hash, hash, hash};
}

Form form_of_text(const char *text)
{
    return form_of_number(hash_text(text));
}

Form form_join(Form a, Form b)
{
    return (Form){(uint32_t)hash_mix(a.spelled, b.spelled),
                  (uint32_t)hash_mix(a.resolved, b.resolved),
                  (uint32_t)hash_mix(a.outline, b.outline)};
}

/* Like form_join(), where the order does not matter. */
static Form form_sum(Form a, Form b)
{
    return (Form){a.spelled + b.spelled, a.resolved + b.resolved, a.outline + b.outline};
}

void value_form_include(ValueForm *whole, const ValueForm *part)
{
    whole->variables.own |= part->variables.own;
    whole->variables.all |= part->variables.all;
    whole->sources |= part->sources;
    whole->root = whole->root.spelled ? whole->root : part->root;
    whole->field = whole->field ? whole->field : part->field;
    whole->parameter = whole->parameter ? whole->parameter : part->parameter;
}

FormReader *form_reader_new(TermGraph *terms, const ValueForm *arguments)
{
    /* A term learns the name of its variable when the assignment is first read. */
    Range ops = terms->function->ops;
    for (OpId id = ops.first; id < ops.first + ops.count; id++) {
        PlaceId result = terms_op(terms, id)->result;
        if (result != NONE && terms->ir->places.at[result].kind == PLACE_LOCAL) {
            term_result(terms, id);
        }
    }
    FormReader *reader = g_new(FormReader, 1);
    *reader = (FormReader){terms, arguments, g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return reader;
}

void form_reader_free(FormReader *reader)
{
    g_hash_table_unref(reader->known);
    g_free(reader);
}

const Term *term_unadapted(TermGraph *terms, const Term *term)
{
    term = term_stripped(term);
    for (int i = 0; i < MAX_ADAPTERS && term->kind == TERM_CALL; i++) {
        const Op *call = terms_op(terms, term->op);
        if (!name_is_adapter(ir_text(terms->ir, call->name)) ||
            call_operand(terms->ir, call, 0) == NONE) {
            break;
        }
        term = term_stripped(term_operand(terms, term->op, 0));
    }
    return term;
}

static const Place *place_of(const FormReader *reader, const Term *term)
{
    return term->place == NONE ? NULL : &reader->terms->ir->places.at[term->place];
}

static void add_part(FormReader *reader, ValueForm *whole, const Term *term)
{
    if (term) {
        ValueForm part = form_of_term(reader, term);
        whole->form = form_join(whole->form, part.form);
        value_form_include(whole, &part);
    }
}

/* Makes `value` a variable of its own, which is called as the local that holds it, if one does. */
static ValueForm as_variable(FormReader *reader, const Term *term, ValueForm value)
{
    const Place *place = place_of(reader, term);
    value.variables.own = 1ULL << reader->variable_count++ % 64;
    value.variables.all |= value.variables.own;
    bool is_local = place && (place->kind == PLACE_LOCAL || place->kind == PLACE_PARAMETER);
    if (is_local && term->kind != TERM_MEMBER) {
        value.form.spelled = form_of_text(ir_text(reader->terms->ir, place->name)).spelled;
        value.root = value.form;
    }
    return value;
}

static ValueForm form_of_parameter(FormReader *reader, const Term *term)
{
    const TermGraph *terms = reader->terms;
    if (reader->arguments && reader->arguments[term->number].form.spelled) {
        return reader->arguments[term->number];
    }
    bool has_self = terms->ir->places.at[terms->function->places.first].kind == PLACE_SELF;
    if (has_self && term->number == 0) {
        return (ValueForm){form_of_text("self"), .sources = VALUE_STATE};
    }
    Form form = form_join(form_of_text("parameter"), form_of_number(term->number - has_self));
    form.outline = OUTLINE_VARIABLE;
    ValueForm value = as_variable(reader, term, (ValueForm){form, .sources = VALUE_ARGUMENT});
    value.parameter = value.root.spelled;
    return value;
}

/* A list or a pattern that a check relies on counts by its text. */
static Form form_of_name(const FormReader *reader, const char *name)
{
    const TermGraph *terms = reader->terms;
    const char *text = declared_constant(terms->shared->declarations, terms->ir, name);
    g_autoptr(GString) squeezed = g_string_new(NULL);
    for (const char *at = text ? text : name; *at; at++) {
        if (!g_ascii_isspace(*at) && *at != ',') {
            g_string_append_c(squeezed, *at == '\'' ? '"' : *at);
        }
    }
    return form_of_text(squeezed->str);
}

static ValueForm form_of_member(FormReader *reader, const Term *term)
{
    if (!term->a) {
        return as_variable(reader, term,
                           (ValueForm){form_of_name(reader, term->name), .sources = VALUE_STATE});
    }
    Form name = form_of_text(term->name);
    ValueForm value = {name, .field = term->field == NONE ? 0 : name.spelled};
    add_part(reader, &value, term->a);
    value.form.outline = name.outline;
    return as_variable(reader, term, value);
}

ValueForm form_of_op(FormReader *reader, OpId op)
{
    TermGraph *terms = reader->terms;
    const Op *code = terms_op(terms, op);
    Form name = form_join(form_of_number(code->kind), form_of_text(ir_text(terms->ir, code->name)));
    ValueForm value = {name};
    for (unsigned i = 0; i < code->operand_count; i++) {
        PlaceId place = code->kind == OP_CALL ? call_operand(terms->ir, code, i)
                                              : ir_operand(terms->ir, code, i);
        add_part(reader, &value, place == NONE ? NULL : term_read_by(terms, place, op));
        value.sources |= terms_input(terms, place) ? VALUE_INPUT : 0;
    }
    value.form.outline = name.outline;
    return value;
}

/* A loop's variable counts by the value that it starts with. */
static ValueForm form_of_phi(FormReader *reader, const Term *term)
{
    const Cfg *cfg = reader->terms->cfg;
    Range incoming = cfg->incoming[term->number];
    ValueForm value = {form_of_text("phi")};
    for (uint32_t i = 0; i < MIN(incoming.count, MAX_ARMS); i++) {
        const Predecessor *way = &cfg->predecessors[incoming.first + i];
        if (!cfg_goes_back(cfg, way->from, (BlockId)term->number)) {
            ValueForm arm = form_of_term(reader, term_phi_arm(reader->terms, term, way));
            value.form = form_sum(value.form, arm.form);
            value_form_include(&value, &arm);
        }
    }
    const Place *place = place_of(reader, term);
    if (place->kind == PLACE_FIELD) {
        value.form.spelled = form_of_text(ir_text(reader->terms->ir, place->name)).spelled;
    }
    value.form.outline = OUTLINE_VARIABLE;
    return as_variable(reader, term, value);
}

static ValueForm form_of_unknown(FormReader *reader, const Term *term)
{
    const IrFile *ir = reader->terms->ir;
    const Place *place = place_of(reader, term);
    if (place && place_is_literal(ir, term->place)) {
        return (ValueForm){form_of_text(ir_text(ir, place->name))};
    }
    bool is_computed = term->op != NONE && term->kind != TERM_WRITTEN;
    ValueForm value = is_computed
                          ? form_of_op(reader, term->op)
                          : (ValueForm){form_of_text(place ? ir_text(ir, place->type) : "")};
    value.form.outline = OUTLINE_VARIABLE;
    if (term->kind == TERM_WRITTEN) {
        value.sources = form_of_op(reader, term->op).sources;
    }
    return as_variable(reader, term, value);
}

static ValueForm form_of_operation(FormReader *reader, const Term *term)
{
    int64_t relation = term->kind == TERM_COMPARISON ? term->number : 0;
    Form symbol = form_of_number(hash_mix(term->kind << 8 | term->symbol, relation));
    ValueForm value = {symbol};
    if (term->kind == TERM_ARITHMETIC && strchr("+*&|^mMao", term->symbol)) {
        ValueForm a = form_of_term(reader, term->a);
        ValueForm b = form_of_term(reader, term->b);
        value.form = form_join(symbol, form_sum(a.form, b.form));
        value_form_include(&value, &a);
        value_form_include(&value, &b);
        return value;
    }
    add_part(reader, &value, term->a);
    add_part(reader, &value, term->b);
    value.form.outline = term->kind == TERM_LENGTH ? symbol.outline : value.form.outline;
    return value;
}

/* `in[0]` can fall out of use while `in` stays. */
static ValueForm form_of_element(FormReader *reader, const Term *term)
{
    ValueForm value = form_of_operation(reader, term);
    value.root = value.form;
    return value;
}

static ValueForm read_form(FormReader *reader, const Term *term)
{
    switch ((TermKind)term->kind) {
    case TERM_CONSTANT:
        return (ValueForm){form_of_number(term->number)};
    case TERM_NAME:
        return (ValueForm){form_of_name(reader, term->name)};
    case TERM_PARAMETER:
        return form_of_parameter(reader, term);
    case TERM_MEMBER:
        return form_of_member(reader, term);
    case TERM_ELEMENT:
        return term->b ? form_of_element(reader, term) : form_of_term(reader, term->a);
    case TERM_CALL:
    case TERM_RECORD:
        return as_variable(reader, term, form_of_op(reader, term->op));
    case TERM_PHI:
        return form_of_phi(reader, term);
    case TERM_UNKNOWN:
    case TERM_WRITTEN:
        return form_of_unknown(reader, term);
    default:
        return form_of_operation(reader, term);
    }
}

ValueForm form_of_term(FormReader *reader, const Term *term)
{
    uint8_t is_input = term->input ? VALUE_INPUT : 0;
    term = term_unadapted(reader->terms, term);
    ValueForm *known = g_hash_table_lookup(reader->known, term);
    if (!known) {
        /* What it stands for if it is met again on the way down, or lies too deep. */
        known = g_memdup2(&(ValueForm){form_of_text("deep")}, sizeof *known);
        g_hash_table_insert(reader->known, (Term *)term, known);
        if (reader->depth < MAX_FORM_DEPTH) {
            reader->depth++;
            *known = read_form(reader, term);
            reader->depth--;
        }
    }
    known->sources |= is_input | (term->input ? VALUE_INPUT : 0);
    return *known;
}
