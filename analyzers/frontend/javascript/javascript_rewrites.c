/* JavaScript and TypeScript that the grammars lack or misread. */
#include "analyzers/frontend/lower/lowering.h"

/* The last space before a line's first word, after a line that is complete without a semicolon. */
#define LINE_BREAK "[\\w\\])>}\"'`][ \\t]*(?=\\n)\\s{0,400}(\\s)"
#define MODULE "[\"'][^\"'\\n]{0,400}[\"']"
#define RETURNED_TYPE "(?:void|any|mixed|boolean|string|number|[A-Z]\\w*)\\s*[;,)}<[=]"
#define NOT_ENTITY "(&)(?!#?\\w+;)"

const Rewrite JS_REWRITES[] = {
    /* Members with no semicolon between them. */
    {LINE_BREAK "(?=<\\s*(?:const\\s+)?[A-Z]\\w*\\s*(?:[,=]|>\\s*\\(|extends\\b))", ";"},
    {LINE_BREAK "(?=(?:in|instanceof)(?:[\\d_$]|\\??:))", ";"},
    {LINE_BREAK "(?=\\*[\\w$]+\\([^()]{0,200}\\)\\s*[{:]|\\[[\\w$.]+\\]\\??\\s*[:=] )", ";", true},
    /* Imports and exports. */
    {"\\bexport\\s+(type)\\s*\\*"},
    {"\\bimport\\s+(defer|source)\\s+(?:\\*|(?!from\\b)[\\w$]+\\s+from\\b)"},
    {"\\bfrom\\s*" MODULE "[ \\t]*((?:with|assert)\\s*\\{[^{}]{0,400}\\})"},
    {"\\b(export)\\s+[\\w$]+\\s+from\\s*[\"']", "import"},
    {"[{,]\\s*(type)\\s+as\\s*[,}]"},
    /* import("a").B as a type. */
    {"\\b(import\\(\\s*" MODULE "\\s*\\))\\.(?!then\\b|catch\\b|finally\\b)", "_"},
    {"<\\s*typeof\\s+(import\\(\\s*" MODULE "\\s*\\))", "_"},
    {"\\btypeof\\s+[\\w$.]+\\.(#)", "_", true},
    /* Modifiers. */
    {"[<,]\\s*((?:in\\s+out|in|out)\\s)\\s*[A-Z][\\w$]*\\s*(?:[,>=]|extends\\b)"},
    {"\\b(?:static|override|abstract|declare)\\s+(accessor)\\s+[\\w$#]"},
    {"\\babstract\\s+(override)\\s+[\\w$#]"},
    {"\\bfor\\s*(?:await\\s*)?\\(\\s*((?:await\\s+)?using)\\s+(?!of\\b)[\\w$]+\\s+of\\b", "const"},
    {"\\b((?:await\\s+)?using)\\s+[\\w$]+\\s*:", "const"},
    {"^\\s*(?:declare\\s+module\\b.*\\{\\s*)?(global)\\s*\\{", "if (1)", true},
    /* Keywords as the names of members and of a tuple's elements. */
    {"[[,]\\s*(?:symbol|string|number|boolean|object|any|unknown)(\\??:)\\s*\\w", "|", true},
    {"[{;,\\n]\\s*abstrac(t)\\??:", "_"},
    /* Flow's `?Type`, `{| exact: T |}`, `+readOnly: T`, `import typeof` and `opaque type`. */
    {"[:<|]\\s*(\\?)[\\w({[]", NULL, true},
    {"\\{(\\|)\\s|\\s(\\|)\\}"},
    {"[{;,]\\s*([+-])[\\w$]+\\??:", NULL, true},
    {"\\bimport\\s+(typeof)\\s", "type"},
    {"\\b(opaque)\\s+type\\s+[\\w$]"},
    /* Flow's function types, whose parameters need no names. What they return is left. */
    {"[:=][\\s?]*((?:[\\w$.]+|\\((?:[^()]|\\([^()]{0,200}\\)){0,400}\\))\\s*=>)\\s*" RETURNED_TYPE,
     NULL, true},
    /* A bare & in JSX: in an attribute, and in text. */
    {"(?:\\s[\\w:-]+=\"|\\G(?!\\A))(?:[^\"&]|&#?\\w+;)*+" NOT_ENTITY, "_"},
    {"(?:\\s[\\w:-]+='|\\G(?!\\A))(?:[^'&]|&#?\\w+;)*+" NOT_ENTITY, "_"},
    {"(?<!&)(&)(?![&=]|\\w+;|#\\d+;)(?=[^<>{}]{0,2000}+(?:</|<\\w|\\{))", "_", true},
    {NULL},
};
