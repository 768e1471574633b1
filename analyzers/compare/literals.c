#include "analyzers/compare/literals.h"

#include <string.h>

/* Far from the ends of int64_t, so that offsets can be added and negated. */
#define MAX_OFFSET (INT64_MAX / 4)

/* `n` for `n + 4`, and NULL for a number. Adds the rest to `offset`. */
static const Term *without_offset(TermGraph *terms, const Term *term, int64_t *offset)
{
    term = term_unadapted(terms, term);
    if (term->kind == TERM_CONSTANT) {
        *offset = CLAMP(term->number, -MAX_OFFSET, MAX_OFFSET);
        return NULL;
    }
    if (term->kind == TERM_ARITHMETIC && (term->symbol == '+' || term->symbol == '-') &&
        term->b->kind == TERM_CONSTANT) {
        *offset = CLAMP(term->b->number, -MAX_OFFSET, MAX_OFFSET) * (term->symbol == '+' ? 1 : -1);
        return term_unadapted(terms, term->a);
    }
    return term;
}

static void normalise(ClauseLiteral *literal, const Term *left)
{
    bool is_count = left->kind == TERM_LENGTH ||
                    (number_is_integer(left->type) && left->type.flags & NUMBER_UNSIGNED);
    if (is_count && !literal->right.spelled && !literal->offset && !literal->is_result) {
        literal->relation = literal->relation == RELATION_EQUAL     ? RELATION_AT_MOST
                            : literal->relation == RELATION_UNEQUAL ? RELATION_GREATER
                                                                    : literal->relation;
    }
    if (literal->relation == RELATION_LESS || literal->relation == RELATION_GREATER) {
        literal->offset += literal->relation == RELATION_LESS ? -1 : 1;
        literal->relation |= RELATION_EQUAL;
    }
}

/* The call that `term` is the result of, or one of the results of. */
static const Term *call_behind(const Term *term)
{
    if (term->kind == TERM_MEMBER && term->a && g_ascii_isdigit(*term->name)) {
        term = term->a;
    }
    return term->kind == TERM_CALL ? term : NULL;
}

/* A text with a space in it is taken for a message, unless it is the receiver. */
static uint32_t pattern_of_call(TermGraph *terms, FormReader *forms, OpId call)
{
    const Op *op = terms_op(terms, call);
    Form pattern = {0};
    for (unsigned i = 0; i < op->operand_count; i++) {
        PlaceId place = call_operand(terms->ir, op, i);
        if (place == NONE) {
            continue;
        }
        const Term *term = term_stripped(term_read_by(terms, place, call));
        const char *text =
            term->kind == TERM_NAME || (term->kind == TERM_MEMBER && !term->a)
                ? declared_constant(terms->shared->declarations, terms->ir, term->name)
            : term->kind == TERM_UNKNOWN && term->place != NONE &&
                    place_is_literal(terms->ir, term->place)
                ? ir_text(terms->ir, terms->ir->places.at[term->place].name)
                : NULL;
        if (text && (i == 0 || !strchr(text, ' '))) {
            pattern = form_join(pattern, form_of_term(forms, term).form);
        }
    }
    return pattern.resolved;
}

FoundLiteral literal_read(TermGraph *terms, FormReader *forms, const Term *left, Relation relation,
                          const Term *right)
{
    int64_t offsets[2] = {0};
    const Term *a = right ? without_offset(terms, left, &offsets[0]) : term_unadapted(terms, left);
    const Term *b = right ? without_offset(terms, right, &offsets[1]) : NULL;
    if (!a && b) {
        return literal_read(terms, forms, right, relation_mirrored(relation), left);
    }
    FoundLiteral found = {{.offset = offsets[1] - offsets[0], .relation = relation}, .call = NONE};
    if (!a) {
        return found;
    }
    const Term *call =
        b || found.literal.offset > 0 || found.literal.offset < -1 ? NULL : call_behind(a);
    found.subject = call ? form_of_op(forms, call->op) : form_of_term(forms, a);
    found.literal.left = found.subject.form;
    found.literal.left_kind = a->kind;
    if (call) {
        ValueForm result = form_of_term(forms, call);
        value_form_include(&found.subject, &result);
        found.call = call->op;
        found.literal.is_result = true;
        found.literal.pattern = pattern_of_call(terms, forms, call->op);
    }
    if (b) {
        ValueForm other = form_of_term(forms, b);
        found.literal.right = other.form;
        /* A limit that is kept in a field may go along with the check. */
        other.field = found.subject.sources & VALUE_INPUT ? 0 : other.field;
        value_form_include(&found.subject, &other);
    }
    /* `x.is_none()` and `x?` ask the same, the other way round. */
    if (!right || (!b && term_stripped(left) != a && term_stripped(left)->kind == TERM_CALL &&
                   !number_is_integer(a->type) && !found.literal.offset)) {
        found.literal.relation = RELATION_ANY;
    }
    normalise(&found.literal, a);
    return found;
}

static bool is_alike(Form a, Form b, Likeness likeness)
{
    if (likeness == LIKENESS_SPELLED || !a.spelled || !b.spelled) {
        return a.spelled == b.spelled;
    }
    return forms_agree(a, b) || (likeness == LIKENESS_OUTLINE &&
                                 (a.outline == b.outline || a.outline == OUTLINE_VARIABLE ||
                                  b.outline == OUTLINE_VARIABLE));
}

/* Whether every number that stands so to `offset` satisfies `b`. */
static bool numbers_imply(Relation relation, int64_t offset, const ClauseLiteral *b)
{
    if (relation == RELATION_ANY || b->relation == RELATION_ANY) {
        return ABS(offset) <= 1 && ABS(b->offset) <= 1;
    }
    if (relation == RELATION_UNEQUAL) {
        return b->relation == RELATION_UNEQUAL && offset == b->offset;
    }
    if (relation == RELATION_EQUAL) {
        return relation_holds(b->relation, offset, b->offset);
    }
    int64_t room = relation == RELATION_AT_LEAST ? offset - b->offset : b->offset - offset;
    return b->relation == relation ? room >= 0 : b->relation == RELATION_UNEQUAL && room > 0;
}

bool literal_implies(const ClauseLiteral *a, const ClauseLiteral *b, Likeness likeness)
{
    if (a->is_result && b->is_result) {
        /* A call may take other arguments, but it is no variable that anything can stand for. */
        bool is_same = likeness == LIKENESS_OUTLINE ? a->left.outline == b->left.outline
                                                    : is_alike(a->left, b->left, likeness);
        bool is_inverted = a->relation == relation_negated(b->relation) && a->offset == b->offset;
        return is_same && !is_inverted && (!a->pattern || !b->pattern || a->pattern == b->pattern);
    }
    if (a->written && a->written == b->written && a->relation == b->relation) {
        bool is_order = a->relation == RELATION_AT_MOST || a->relation == RELATION_AT_LEAST;
        bool is_same_limit = a->right.outline == b->right.outline;
        if (!is_order || (is_same_limit && numbers_imply(a->relation, a->offset, b))) {
            return true;
        }
    }
    if (is_alike(a->left, b->left, likeness) && is_alike(a->right, b->right, likeness) &&
        numbers_imply(a->relation, a->offset, b)) {
        return true;
    }
    return is_alike(a->left, b->right, likeness) && is_alike(a->right, b->left, likeness) &&
           numbers_imply(relation_mirrored(a->relation), -a->offset, b);
}

unsigned literals_shared_sides(const ClauseLiteral *a, const ClauseLiteral *b)
{
    if (a->pattern && b->pattern && a->pattern != b->pattern) {
        return a->left.outline == b->left.outline;
    }
    unsigned straight =
        forms_agree(a->left, b->left) +
        (forms_agree(a->right, b->right) && (a->right.spelled || forms_agree(a->left, b->left)));
    unsigned crossed = forms_agree(a->left, b->right) + forms_agree(a->right, b->left);
    return MAX(straight, crossed);
}
