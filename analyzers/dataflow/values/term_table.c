/* Makes each term once, and folds what is constant. */
#include <string.h>

#include "analyzers/dataflow/values/terms.h"

#define MAX_SPELLED_DEPTH 3

static guint term_hash(const void *key)
{
    const Term *term = key;
    uint32_t hash = identity_mix(term->kind << 8 | term->symbol, (uint64_t)term->number);
    hash = identity_mix(identity_mix(hash, (uintptr_t)term->a), (uintptr_t)term->b);
    return term->name ? hash ^ g_str_hash(term->name) : hash;
}

static gboolean term_equal(const void *left, const void *right)
{
    const Term *a = left;
    const Term *b = right;
    return a->kind == b->kind && a->symbol == b->symbol && a->a == b->a && a->b == b->b &&
           a->number == b->number && a->type.width == b->type.width &&
           a->type.flags == b->type.flags && g_strcmp0(a->name, b->name) == 0;
}

static void term_free(void *term)
{
    g_clear_pointer(&((Term *)term)->facts, g_ptr_array_unref);
    g_free(term);
}

GHashTable *term_table_new(void)
{
    return g_hash_table_new_full(term_hash, term_equal, term_free, NULL);
}

Term *term_make(TermGraph *terms, Term key)
{
    Term *term = g_hash_table_lookup(terms->terms, &key);
    if (!term) {
        term = g_memdup2(&key, sizeof key);
        term->place = term->op = term->field = NONE;
        term->last_mention = 0;
        term->facts = NULL;
        g_hash_table_add(terms->terms, term);
    }
    return term;
}

const Term *term_constant(TermGraph *terms, int64_t number)
{
    return term_make(terms, (Term){TERM_CONSTANT, .number = MAX(number, -INT64_MAX)});
}

const Term *term_comparison(TermGraph *terms, const Term *a, Relation relation, const Term *b)
{
    return term_make(terms, (Term){TERM_COMPARISON, .a = a, .b = b, .number = relation});
}

static bool fits(int64_t number, Number type)
{
    int bits = MIN(type.width - (type.flags & NUMBER_SIGNED ? 1 : 0), 63);
    return (number >= 0 || type.flags & NUMBER_SIGNED) &&
           (number < 0 ? ~number : number) >> bits == 0;
}

const Term *term_converted(TermGraph *terms, const Term *term, Number type)
{
    bool is_same =
        term->type.width == type.width && !((term->type.flags ^ type.flags) & ~NUMBER_CHARACTER);
    if (is_same || (!type.width && !type.flags) || term->kind == TERM_FAILURE ||
        (term->kind == TERM_CONSTANT && !number_is_integer(type))) {
        return term;
    }
    if (term->kind == TERM_CONSTANT && fits(term->number, type)) {
        return term_make(terms, (Term){TERM_CONSTANT, .type = type, .number = term->number});
    }
    return term_make(terms, (Term){TERM_CONVERSION, .type = type, .a = term});
}

static bool fold(char symbol, int64_t a, int64_t b, int64_t *out)
{
    switch (symbol) {
    case '+':
        return !__builtin_add_overflow(a, b, out);
    case '-':
        return !__builtin_sub_overflow(a, b, out);
    case '*':
        return !__builtin_mul_overflow(a, b, out);
    case SYMBOL_LEFT_SHIFT:
        return b >= 0 && b < 63 && !__builtin_mul_overflow(a, (int64_t)1 << b, out);
    case SYMBOL_RIGHT_SHIFT:
        *out = a >> CLAMP(b, 0, 63);
        return true;
    case '/':
        *out = b ? a / b : 0;
        return b != 0;
    case '%':
        *out = b ? a % b : 0;
        return b != 0;
    case '&':
        *out = a & b;
        return true;
    case '|':
        *out = a | b;
        return true;
    case '^':
        *out = a ^ b;
        return true;
    case SYMBOL_MINIMUM:
        *out = MIN(a, b);
        return true;
    case SYMBOL_MAXIMUM:
        *out = MAX(a, b);
        return true;
    default:
        return false;
    }
}

static const Term *arithmetic(TermGraph *terms, char symbol, const Term *a, const Term *b,
                              Number type)
{
    int64_t number = 0;
    if (a->kind == TERM_CONSTANT && b->kind == TERM_CONSTANT &&
        fold(symbol, a->number, b->number, &number)) {
        Term key = {TERM_CONSTANT, .type = type, .number = MAX(number, -INT64_MAX)};
        return term_make(terms, key);
    }
    if (a->kind == TERM_CONSTANT && strchr("+*&|", symbol)) {
        const Term *constant = a;
        a = b;
        b = constant;
    }
    if (b->kind == TERM_CONSTANT && strchr("+-*/", symbol) &&
        b->number == (symbol == '*' || symbol == '/')) {
        return a;
    }
    /* `sizeof table / sizeof table[0]` */
    if (symbol == '/' && a->kind == TERM_ARITHMETIC && a->symbol == '*' &&
        (a->a == b || a->b == b) && b->kind == TERM_NAME) {
        return a->a == b ? a->b : a->a;
    }
    return term_make(terms, (Term){TERM_ARITHMETIC, symbol, type, a, b});
}

const Term *term_exact(TermGraph *terms, char symbol, const Term *a, const Term *b)
{
    return arithmetic(terms, symbol, a, b, (Number){0});
}

/* C's usual arithmetic conversions. */
static Number promoted_type(const TermGraph *terms, const Term *a, const Term *b)
{
    Number type = {terms->traits->integer_bits, NUMBER_SIGNED};
    const Term *operands[] = {a, b};
    for (size_t i = 0; i < G_N_ELEMENTS(operands); i++) {
        Number own = operands[i]->type;
        bool is_small = operands[i]->kind == TERM_CONSTANT && fits(operands[i]->number, type);
        if (!number_is_integer(own) && (!is_small || a->kind == b->kind)) {
            return (Number){0};
        }
        if (own.width > type.width || (own.width == type.width && own.flags & NUMBER_UNSIGNED)) {
            type = own;
        }
    }
    return type;
}

static Number result_type(const TermGraph *terms, char symbol, const Term *a, const Term *b)
{
    if ((a->type.flags | b->type.flags) & NUMBER_POINTER) {
        return b->type.flags & NUMBER_POINTER ? (Number){0} : a->type;
    }
    if ((a->type.flags | b->type.flags) & NUMBER_FLOAT) {
        return (Number){64, NUMBER_FLOAT};
    }
    bool is_shift = symbol == SYMBOL_LEFT_SHIFT || symbol == SYMBOL_RIGHT_SHIFT;
    if (terms->traits->promotes_integers) {
        return promoted_type(terms, a, is_shift ? a : b);
    }
    return a->type.width || is_shift ? a->type : b->type;
}

const Term *term_operation(TermGraph *terms, const char *symbol, const Term *a, const Term *b)
{
    static const char *const SYMBOLS[] = {"+", "-", "*",  "/",  "%",   "//", "&",
                                          "|", "^", "<<", ">>", ">>>", NULL};
    if (!g_strv_contains(SYMBOLS, symbol)) {
        return NULL;
    }
    return arithmetic(terms, *symbol, a, b, result_type(terms, *symbol, a, b));
}

const Term *term_stripped(const Term *term)
{
    while (term->kind == TERM_CONVERSION || term->kind == TERM_ADDRESS) {
        term = term->a;
    }
    return term;
}

static void spell(const TermGraph *terms, const Term *term, int depth, GString *out);

static void spell_pair(const TermGraph *terms, const Term *term, const char *before,
                       const char *between, const char *after, int depth, GString *out)
{
    g_string_append(out, before);
    spell(terms, term->a, depth + 1, out);
    g_string_append(out, between);
    if (term->b) {
        spell(terms, term->b, depth + 1, out);
    }
    g_string_append(out, after);
}

static void spell_arithmetic(const TermGraph *terms, const Term *term, int depth, GString *out)
{
    if (term->symbol == SYMBOL_MINIMUM || term->symbol == SYMBOL_MAXIMUM) {
        spell_pair(terms, term, term->symbol == SYMBOL_MINIMUM ? "min(" : "max(", ", ", ")", depth,
                   out);
        return;
    }
    char between[] = {' ', term->symbol, ' ', '\0', '\0'};
    if (term->symbol == SYMBOL_LEFT_SHIFT || term->symbol == SYMBOL_RIGHT_SHIFT) {
        between[2] = term->symbol;
        between[3] = ' ';
    }
    spell_pair(terms, term, depth ? "(" : "", between, depth ? ")" : "", depth, out);
}

static void spell(const TermGraph *terms, const Term *term, int depth, GString *out)
{
    bool is_named =
        term->place != NONE && terms->ir->places.at[term->place].kind != PLACE_TEMPORARY;
    if (term->kind == TERM_CONSTANT) {
        g_string_append_printf(out, "%" G_GINT64_FORMAT, term->number);
    } else if (term->kind == TERM_NAME) {
        g_string_append(out, term->name);
    } else if (is_named) {
        place_spell(terms->ir, term->place, out);
    } else if (term->kind == TERM_CONVERSION || term->kind == TERM_ADDRESS) {
        spell(terms, term_stripped(term), depth, out);
    } else if (term->kind == TERM_CALL) {
        place_spell(terms->ir, ir_operand(terms->ir, terms_op(terms, term->op), 0), out);
        g_string_append(out, "()");
    } else if (depth < MAX_SPELLED_DEPTH && term->kind == TERM_ARITHMETIC) {
        spell_arithmetic(terms, term, depth, out);
    } else if (depth < MAX_SPELLED_DEPTH && term->kind == TERM_LENGTH) {
        spell_pair(terms, term, "len(", "", ")", depth, out);
    } else if (depth < MAX_SPELLED_DEPTH && term->kind == TERM_ELEMENT) {
        spell_pair(terms, term, term->b ? "" : "*", term->b ? "[" : "", term->b ? "]" : "", depth,
                   out);
    } else if (depth < MAX_SPELLED_DEPTH && term->kind == TERM_SLICE) {
        spell_pair(terms, term, "", "[", "..]", depth, out);
    } else {
        g_string_append(out, "...");
    }
}

void term_spell(const TermGraph *terms, const Term *term, GString *out)
{
    spell(terms, term, 0, out);
}
