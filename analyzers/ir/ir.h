/* What one source file says, in terms that no language owns.
 *
 * This intermediate representation (IR) is flat arrays with 32-bit indexes and no pointers between
 * records, so it crosses a pipe and enters the cache as it is. Every index is relative to the file.
 * A function owns one contiguous range each of places, ops and blocks.
 *
 *     let n = self.ring.len(i) + 1;       t1 = call  self.ring.len, i
 *                                         t2 = arith "+" t1, 1
 *                                         n  = copy  t2
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "analyzers/language/language.h"

/* The index that stands for "no record". */
#define NONE UINT32_MAX

/* An offset into IrFile.strings. 0 is the empty string, and equal texts have equal names. */
typedef uint32_t StringId;
typedef uint32_t PlaceId;
typedef uint32_t OpId;
typedef uint32_t BlockId;

/* Bytes of the decoded text (see text_decode), end excluded. */
typedef struct {
    uint32_t start, end;
} Span;

/* Consecutive records of one array. */
typedef struct {
    uint32_t first, count;
} Range;

typedef enum {
    PLACE_LOCAL,     /* one per declaration: a shadowing variable is another place */
    PLACE_PARAMETER, /* in order of declaration, first among the function's places */
    PLACE_SELF,      /* self, this, a Go receiver; ahead of the parameters */
    PLACE_GLOBAL,    /* any name not declared in the function: variable, function, module, type */
    PLACE_TEMPORARY, /* the value of an expression */
    PLACE_FIELD,     /* `parent.name`, `parent->name` and `parent::name` alike */
    PLACE_NUMBER,    /* a literal, spelled in `name`; characters too */
    PLACE_STRING,    /* a literal, without quotes and cut to 64 bytes */
    PLACE_CONSTANT,  /* "true", "false", "null", or "sizeof" and then its operand */
} PlaceKind;

typedef enum {
    PLACE_PATH = 1 << 0,      /* a field written with `::` */
    PLACE_REFERENCE = 1 << 1, /* declared as a pointer or reference: writes reach another's data */
    PLACE_ARRAY = 1 << 2,     /* declared as an array or slice */
    PLACE_SIGNED = 1 << 3,    /* libclang: an integer that can be negative */
    PLACE_UNSIGNED = 1 << 4,  /* libclang: an integer that cannot */
    PLACE_VARIADIC = 1 << 5,  /* a parameter that takes all further arguments */
} PlaceFlags;

/* Something that holds a value. Within a function each field of each parent is one place, a parent
 * comes before its fields, and array elements collapse into their array. */
typedef struct {
    uint8_t kind;  /* PlaceKind */
    uint8_t flags; /* PlaceFlags */
    uint8_t bits;  /* libclang: an integer's width; else 0 */
    PlaceId parent;
    StringId name;
    StringId type; /* as declared, spaces squeezed: "&mut Arc<Mutex<Ring>>", "char[64]" */
} Place;

typedef enum {
    OP_COPY,      /* result = a. Assigns; result may be a field */
    OP_ADDRESS,   /* result = &a */
    OP_LOAD,      /* result = *a */
    OP_STORE,     /* *a = b; and a[i] = b, after an OP_INDEX flagged OP_WRITE */
    OP_INDEX,     /* result = a[b]; with OP_RANGE a[b..c], where b or c may be NONE */
    OP_ARITH,     /* result = a NAME b, or NAME a. "format" joins any number of operands as text */
    OP_COMPARE,   /* result = a NAME b: == != < <= > >= in; the rest are mapped to these */
    OP_CAST,      /* result = a as NAME */
    OP_CONSTRUCT, /* result = NAME { label: a, ... }; tuples, lists and maps have no NAME */
    /* result = a(b, c...). The callee a is a place like any other: `x.send(b)` calls the field
     * `send` of x, `fs::read(b)` the field `read` of the global fs, and `f(b)` a global or a
     * local. NAME repeats its last name. `new T(b)` calls T. A Rust macro keeps its "!". */
    OP_CALL,
    /* result = a closure whose body is lowered inline, as a branch that may be skipped. It stands
     * ahead of that body. a receives what the body returns; b, c... are its parameters (locals). */
    OP_CLOSURE,
    OP_BRANCH, /* ends a block; a is the condition, or the value that a switch or `?` examines */
    OP_RETURN, /* a, b... if any */
    OP_ABORT,  /* NAME does not return here: "panic!", "assert", "throw", "exit" */
    OP_OPAQUE, /* result depends on all operands, in a way that we do not know */
} OpKind;

typedef enum {
    OP_UNSAFE = 1 << 0,      /* inside unsafe code */
    OP_IN_MACRO = 1 << 1,    /* from a Rust macro's arguments, or from a C macro's body */
    OP_WRITE = 1 << 2,       /* an index that is assigned to */
    OP_RANGE = 1 << 3,       /* an index that slices */
    OP_NEW = 1 << 4,         /* a call that constructs */
    OP_FROM_CLANG = 1 << 5,  /* only libclang saw this op */
    OP_NARROWING = 1 << 6,   /* libclang: a cast to fewer bits */
    OP_SIGN_CHANGE = 1 << 7, /* libclang: a cast between signed and unsigned */
    OP_ELEMENT = 1 << 8,     /* a copy that takes each element of a: the variable of a for-each */
    OP_UNWRAP = 1 << 9,      /* a copy that takes what a wraps: `a?`, `Some(x) = a`, `await a` */
    OP_INCLUSIVE = 1 << 10,  /* a slice or a range that holds its end: `a..=b` */
    OP_REPEAT = 1 << 11,     /* a construction of b copies of a: `[a; b]` */
    OP_ASSERTS = 1 << 15,    /* a cast that panics if the value has another type: `a.(T)` */
} OpFlags;

typedef struct {
    PlaceId place;
    StringId label; /* a keyword argument's or a constructed field's name */
} Operand;

/* Ops stand in the order of evaluation, which is nearly the order of the text. */
typedef struct {
    uint16_t flags; /* OpFlags */
    uint8_t kind;   /* OpKind */
    uint8_t operand_count;
    uint32_t first_operand;
    PlaceId result; /* or NONE */
    StringId name;
    Span span;
} Op;

typedef enum {
    EDGE_PLAIN,
    EDGE_TRUE,
    EDGE_FALSE,
    EDGE_CASE,  /* `value` is the label, where it is a literal or a name */
    EDGE_ERROR, /* `?` leaves, or an exception is caught */
} EdgeKind;

typedef struct {
    BlockId target;
    uint32_t kind; /* EdgeKind */
    PlaceId value; /* or NONE */
} Edge;

/* `!`, `&&` and `||` in a condition are edges, so each branch tests one comparison or value. */
typedef struct {
    Range ops;
    Range edges;
} Block;

typedef enum {
    FUNCTION_PUBLIC = 1 << 0,    /* visible outside its file, crate, package or class */
    FUNCTION_UNSAFE = 1 << 1,    /* declared unsafe */
    FUNCTION_EXPORTED = 1 << 2,  /* callable from another language */
    FUNCTION_FOREIGN = 1 << 3,   /* declared here and written in another language */
    FUNCTION_NO_BODY = 1 << 4,   /* an interface's method, a foreign declaration */
    FUNCTION_TEST = 1 << 5,      /* a test, or inside a test region */
    FUNCTION_TOP_LEVEL = 1 << 6, /* the file's statements and initialisers, named "<file>" */
    FUNCTION_CONSTRUCTOR = 1 << 7,
} FunctionFlags;

typedef struct {
    StringId name;            /* bare */
    StringId qualified;       /* as people write it: "Ring::pop", "Ring.pop" */
    StringId owner;           /* the bare name of its type */
    StringId trait;           /* the bare name of the trait that it implements */
    StringId returns;         /* the declared type */
    StringId condition;       /* the `cfg` or `#if` that it stands under */
    StringId symbol;          /* its name in the other language, where that differs */
    uint32_t flags;           /* FunctionFlags */
    uint32_t parameter_count; /* with self */
    Span span;
    uint32_t name_offset;
    Range attributes;
    Range places;
    Range ops;
    Range blocks; /* the first is the entry */
} Function;

/* An attribute, decorator or annotation: `@app.route("/x")` has the name "app.route". */
typedef struct {
    StringId name;
    StringId arguments; /* as written, cut to 120 bytes */
    PlaceId parameter;  /* the parameter that carries it, or NONE */
} Attribute;

typedef enum {
    DEFINITION_TYPE,      /* struct, class, union, enum */
    DEFINITION_INTERFACE, /* trait, interface */
    DEFINITION_ALIAS,     /* `type` is what it stands for */
    DEFINITION_FIELD,     /* of `owner`, with its `type` */
    DEFINITION_BASE,      /* `owner` extends, implements or embeds `name` */
    DEFINITION_CONSTANT,  /* also enumerators; `value` is set when it is a plain literal */
    DEFINITION_VARIABLE,  /* a global, with its `type` */
    DEFINITION_MACRO,
} DefinitionKind;

/* Everything with a name but functions. */
typedef struct {
    uint32_t kind; /* DefinitionKind */
    StringId name;
    StringId owner;
    StringId type;
    StringId value;
    Span span;
    /* As written, unless it is long: what a constant stands for, or a macro's "(a, b) body". */
    StringId expression;
} Definition;

/* `use a::b as c` gives {"c", "a::b"}, `from a import b` {"b", "a.b"}, `import "net/http"`
 * {"http", "net/http"}, and `import {b as c} from "./a"` {"c", "./a#b"}. A wildcard and an
 * `#include` have no alias. */
typedef struct {
    StringId alias;
    StringId path;
    uint32_t offset;
} Import;

typedef enum {
    REGION_COMMENT,
    REGION_STRING,    /* literal text, without what is interpolated into it */
    REGION_ERROR,     /* did not parse */
    REGION_TEST,      /* compiled for tests only */
    REGION_UNSAFE,    /* `name` says in what form: "unsafe block", "inline assembly" */
    REGION_FFI,       /* `name` says in what form: "extern block", "cgo import" */
    REGION_CONDITION, /* `name` is the `cfg` or `#if` condition */
    REGION_MACRO,     /* a use of the C macro `name`, which the ops show expanded */
} RegionKind;

/* Sorted by start. Regions may nest. */
typedef struct {
    uint32_t kind; /* RegionKind */
    StringId name;
    Span span;
} Region;

typedef enum {
    IR_PARTIAL = 1 << 0, /* there is a REGION_ERROR */
    IR_CLANG = 1 << 1,   /* libclang's overlay has been applied */
} IrFlags;

#define IR_ARRAY(Type)  \
    struct {            \
        Type *at;       \
        uint32_t count; \
    }

typedef struct {
    LanguageId language;
    uint32_t flags;   /* IrFlags */
    StringId package; /* Go and Java */
    StringId doc;     /* the leading comment that describes the file, less any licence */
    IR_ARRAY(char) strings;
    IR_ARRAY(uint32_t) lines;     /* the offset at which each starts */
    IR_ARRAY(Function) functions; /* sorted by start */
    IR_ARRAY(Attribute) attributes;
    IR_ARRAY(Place) places;
    IR_ARRAY(Op) ops;
    IR_ARRAY(Operand) operands;
    IR_ARRAY(Block) blocks;
    IR_ARRAY(Edge) edges;
    IR_ARRAY(Definition) definitions;
    IR_ARRAY(Import) imports;
    IR_ARRAY(Region) regions;
    /* Holds all the arrays, which may then be shared and must not be changed. If it is NULL, each
     * array is one g_malloc() block. */
    GBytes *block;
    char source_digest[65]; /* a SHA-256 of all that the block was made from, or "" */
} IrFile;

void ir_free(IrFile *ir);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IrFile, ir_free)

static inline const char *ir_text(const IrFile *ir, StringId name)
{
    return ir->strings.at + name;
}

/* NONE past the last operand. */
static inline PlaceId ir_operand(const IrFile *ir, const Op *op, uint32_t position)
{
    return position < op->operand_count ? ir->operands.at[op->first_operand + position].place
                                        : NONE;
}

/* The line, from 1, that holds `offset`. */
uint32_t ir_line(const IrFile *ir, uint32_t offset);

/* The innermost function around `line`, never the top-level one. NULL outside all. */
const Function *ir_function_at(const IrFile *ir, uint32_t line);

/* The innermost region of `kind` around `offset`, or NULL. */
const Region *ir_region_at(const IrFile *ir, RegionKind kind, uint32_t offset);

/* The place that a chain of fields starts from. */
PlaceId ir_place_root(const IrFile *ir, PlaceId place);
