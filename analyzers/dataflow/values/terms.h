/* The values of one function as expressions, and the facts that its branches establish of them.
 *
 * A Term is what a place holds in SSA, with copies seen through. Equal expressions are one Term,
 * so that a test of `ntohs(h->size)` speaks for a later `ntohs(h->size)`. Terms are made on demand
 * and last as long as their TermGraph. For one thread at a time. */
#pragma once

#include "analyzers/dataflow/outcomes.h"
#include "analyzers/dataflow/taint/solver.h"
#include "analyzers/dataflow/values/declarations_index.h"
#include "analyzers/language/traits.h"

typedef enum {
    TERM_UNKNOWN,
    TERM_CONSTANT,   /* `number` */
    TERM_NAME,       /* a constant whose value we do not know */
    TERM_PARAMETER,  /* at position `number` */
    TERM_MEMBER,     /* `name` of a; a global if there is no a */
    TERM_ELEMENT,    /* a[b]; *a if there is no b */
    TERM_CALL,       /* the result of `op` */
    TERM_WRITTEN,    /* what the call `op` left in `place` */
    TERM_PHI,        /* of `place`, in block `number` */
    TERM_ARITHMETIC, /* a `symbol` b */
    TERM_COMPARISON, /* a stands to b in the Relation `number` */
    TERM_CONVERSION, /* a as `type` */
    TERM_LENGTH,     /* of the buffer a; with SYMBOL_TEXT, of the C string in it */
    TERM_ADDRESS,    /* of `place`, which holds a */
    TERM_SLICE,      /* a from position b on */
    TERM_BUFFER,     /* made by `op`, for the size a */
    TERM_RANGE,      /* from a to below b */
    TERM_COUNTER,    /* each value of the range a */
    TERM_RECORD,     /* constructed by `op` */
    TERM_FAILURE,    /* `Err(...)` */
} TermKind;

/* Besides + - * / % & | ^ */
enum {
    SYMBOL_LEFT_SHIFT = '<',
    SYMBOL_RIGHT_SHIFT = '>',
    SYMBOL_MINIMUM = 'm',
    SYMBOL_MAXIMUM = 'M',
    SYMBOL_AND = 'a',
    SYMBOL_OR = 'o',
    SYMBOL_TEXT = 't',
    SYMBOL_BYTES = 'b',    /* of a buffer: its size counts bytes, not elements */
    SYMBOL_NONEMPTY = 'n', /* of a call: it gives at least one element */
};

typedef struct Term {
    /* What tells terms apart. */
    uint8_t kind; /* TermKind */
    char symbol;
    Number type; /* arithmetic that has none does not wrap */
    const struct Term *a, *b;
    int64_t number;
    const char *name;

    PlaceId place;             /* that first held it, or NONE */
    OpId op;                   /* that first gave it, or NONE */
    FieldId field;             /* of a member, or NONE */
    const struct Term *length; /* in elements, of an array or a slice; or NULL */
    const PlaceTaint *input;   /* NULL unless it is input */

    /* For facts_about(). */
    uint32_t last_mention; /* a position in TermGraph.mentions, plus one; or 0 */
    GPtrArray *facts;      /* NULL until it is asked for */
} Term;

/* `left` stands in `relation` to `right`, along an edge or after a call. */
typedef struct {
    const Term *left;
    const Term *right; /* NULL: left is a call that has returned, or succeeded */
    Relation relation;
    bool is_opaque; /* left is tested by a macro that we cannot read */
    OpId op;        /* the test */
    BlockId block;
    uint32_t edge; /* or NONE */
    OpId call;     /* if there is no edge */
} Fact;

/* What all functions share. Safe on any thread. */
typedef struct ValueProgram {
    const Program *program;
    const Matches *matches;
    const Solution *solution;
    DeclarationIndex *declarations;
    GArray **field_tests;                 /* by FunctionId, made on demand: see field_tests.c */
    struct FieldWrites **field_writes;    /* by FieldId, likewise */
    uint32_t function_count, field_count; /* so that this can be freed after the program */
} ValueProgram;

typedef struct {
    const ValueProgram *shared;
    FunctionId id;
    FileId file;
    const IrFile *ir;
    const Function *function;
    const LanguageTraits *traits;
    Ssa *ssa;
    const Cfg *cfg;

    /* Private. */
    GHashTable *terms, *by_value;
    GStringChunk *names;
    unsigned depth;
    GArray *facts;        /* sorted by block, then calls ahead of edges */
    Range *block_facts;   /* by block */
    bool *is_dead_end;    /* by block: it ends in a call that never returns */
    GArray *mentions;     /* which facts bear on which terms */
    GHashTable *memos[2]; /* see evaluate.h */
} TermGraph;

/* ---- terms.c ---- */

/* The function must have a body. */
TermGraph *term_graph_new(const ValueProgram *shared, FunctionId id);
void term_graph_free(TermGraph *terms);

/* What `place`, which may be NONE, holds there. Never NULL. */
const Term *term_at(TermGraph *terms, PlaceId place, CodePoint point);
const Term *term_read_by(TermGraph *terms, PlaceId place, OpId user);

/* Operand `position` of an op. Of a call, 0 is the receiver. */
const Term *term_operand(TermGraph *terms, OpId op, unsigned position);

/* What an op, which must have a result, gives. */
const Term *term_result(TermGraph *terms, OpId op);

/* What a phi takes from one way into its block. */
const Term *term_phi_arm(TermGraph *terms, const Term *phi, const Predecessor *way);

/* What `record` was constructed with for a member; NULL if that is not known. */
const Term *term_constructed(TermGraph *terms, const Term *record, const char *member);

Number terms_type_of(const TermGraph *terms, PlaceId place);

/* The declared type, or "". */
const char *terms_type_text(const TermGraph *terms, PlaceId place);

/* NULL if input never reaches the place. */
const PlaceTaint *terms_input(const TermGraph *terms, PlaceId place);

/* The first rule of a kind that matches an op, or NULL. */
const Rule *terms_rule(const TermGraph *terms, OpId op, RuleKind kind);

/* The one function of the project that a call certainly means, or NULL. */
const Call *terms_callee(const TermGraph *terms, OpId op);

static inline const Op *terms_op(const TermGraph *terms, OpId op)
{
    return &terms->ir->ops.at[op];
}

/* ---- term_table.c: these fold constants ---- */

GHashTable *term_table_new(void);

/* The one term that equals `key`. A new one has no place, op or field. */
Term *term_make(TermGraph *terms, Term key);
const Term *term_constant(TermGraph *terms, int64_t number);
const Term *term_comparison(TermGraph *terms, const Term *a, Relation relation, const Term *b);
const Term *term_converted(TermGraph *terms, const Term *term, Number type);

/* As the language computes it, in the type of the operands. `symbol` is as written, such as "<<".
 * NULL for any other operator. */
const Term *term_operation(TermGraph *terms, const char *symbol, const Term *a, const Term *b);

/* As mathematics does. */
const Term *term_exact(TermGraph *terms, char symbol, const Term *a, const Term *b);

/* Without conversions, and without `&`. */
const Term *term_stripped(const Term *term);

/* Appends it much as it is written. */
void term_spell(const TermGraph *terms, const Term *term, GString *out);

static inline bool number_is_integer(Number number)
{
    return number.width && !(number.flags & (NUMBER_POINTER | NUMBER_FLOAT));
}

/* ---- call_terms.c ---- */

/* What a call gives, by a rule or as a macro. NULL if neither tells. */
const Term *term_of_known_call(TermGraph *terms, OpId op);

/* The buffer that a call makes by `rule`. */
const Term *term_of_allocation(TermGraph *terms, OpId op, const Rule *rule);

/* The type that a call gives, by a rule or by its name. */
Number terms_result_type(const TermGraph *terms, OpId op);

/* Whether a call gives the same again, as a getter does and a reader does not. */
bool terms_call_repeats(const TermGraph *terms, OpId op);

/* ---- term_parser.c ---- */

/* The constant `name`. */
const Term *term_named(TermGraph *terms, const char *name);

/* An expression, up to a `]` or `;`. NULL if it cannot be read. */
const Term *term_parse(TermGraph *terms, const char *text);

/* The value of the macro that `call` uses, whose text is `macro`; or NULL. */
const Term *term_of_macro(TermGraph *terms, OpId call, const char *macro);

/* The condition under which that macro leaves: `#define NEED(n) if ((n) > 16) return`. Or NULL. */
const Term *term_of_macro_exit(TermGraph *terms, OpId call, const char *macro);

/* Whether a macro's text can leave the code that uses it. */
bool macro_may_leave(const char *macro);

/* ---- buffers.c ---- */

/* The length that the type of a place gives it, or NULL. */
const Term *term_declared_length(TermGraph *terms, PlaceId place);

/* How many elements a buffer holds. If nothing tells, a TERM_LENGTH. */
const Term *term_length(TermGraph *terms, const Term *buffer);

/* How many bytes; NULL if nothing tells. */
const Term *term_size(TermGraph *terms, const Term *buffer);

/* `sizeof operand`, for the text of a type or a variable. */
const Term *term_size_of(TermGraph *terms, const char *operand);

/* The buffer that a pointer points into, or that a slice is cut from. */
const Term *term_base(const Term *buffer);

/* ---- facts.c ---- */

typedef struct {
    unsigned count;
    const Fact *at[48];
} KnownFacts;

/* All of them. Borrowed. */
const GArray *facts_all(TermGraph *terms);

/* Those that a block's calls and edges establish. */
const Fact *facts_of_block(TermGraph *terms, BlockId block, uint32_t *out_count);

/* Of const Fact *: those that may limit a term, in order. NULL if there are none. */
const GPtrArray *facts_about(TermGraph *terms, const Term *term);

/* The nearest of those that hold at a point, and on leaving it by `edge` unless that is NONE. */
void facts_known(TermGraph *terms, CodePoint point, uint32_t edge, KnownFacts *out);

/* Whether a block ends in a call that never returns. */
bool facts_is_dead_end(TermGraph *terms, BlockId block);

/* Whether taking an edge would contradict what is known. */
bool facts_rule_out(TermGraph *terms, const KnownFacts *known, const Predecessor *way);

/* Appends the Facts that follow if `place`, as `user` reads it, stands in `relation` to zero. */
void facts_of_truth(TermGraph *terms, PlaceId place, OpId user, Relation relation, GArray *out);

/* Whether a limit on `whole` may be one on `part`, as for a sum. */
bool term_is_limited_by(const Term *part, const Term *whole);

/* The call whose result a fact tests, or NULL. */
const Term *fact_call(const Fact *fact);
