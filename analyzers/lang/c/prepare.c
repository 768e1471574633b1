/* Makes unpreprocessed C and C++ parse, by writing spaces over what the grammar cannot place.
 *
 * Half of a typical project's files have syntax errors without this, from two causes:
 *
 *     EXPORT int CALL f(void);        macros that stand for attributes
 *
 *     if (a                           an #if inside a statement, or around half of a block
 *     #ifdef B
 *         && b
 *     #endif
 *     )
 *
 * Such an #if loses its directives and keeps its arms, one after the other. Only arms that would
 * unbalance the brackets are blanked, and those become error regions. The conditions of all arms
 * are recorded here too.
 */
#include "analyzers/lang/c/c.h"

#define MAX_RUN 8 /* words of one declaration that are weighed */
#define MAX_CONDITION 120

/* A directive of an #if group, and the code up to the next. */
typedef struct {
    Span directive;
    int balance; /* brackets opened less those closed */
} Arm;

typedef struct {
    guint first_arm; /* in Scan.arms */
    Name condition;  /* of the current arm */
    Name excluded;   /* that no earlier arm was taken */
    int depth;       /* of brackets, at the #if */
    char last;       /* Scan.last, at the #if */
    bool in_statement;
} Group;

/* Names that follow each other with nothing between them but qualifiers and stars. */
typedef struct {
    Span words[MAX_RUN];
    int length;
    int tag; /* the position of the word after `struct` */
    bool is_tagged, has_star, has_builtin, follows_parameters;
} Run;

typedef struct {
    char *text;
    uint32_t at, length;
    Builder *builder;
    GArray *groups; /* those that are open */
    GArray *arms;   /* of those groups */
    int depth;
    char last; /* the last byte of code; 'a' for a word */
    uint64_t after_name; /* a bit for each open parenthesis: whether a name stood before it */
    Run run;
} Scan;

static void blank(Scan *scan, Span span)
{
    for (uint32_t at = span.start; at < span.end; at++) {
        scan->text[at] = scan->text[at] == '\n' ? '\n' : ' ';
    }
}

static bool is_word_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || byte == '$' || (byte & 0x80);
}

static Span word_at(const Scan *scan, uint32_t at)
{
    Span word = {at, at};
    while (is_word_byte(scan->text[word.end])) {
        word.end++;
    }
    return word;
}

static bool word_among(const Scan *scan, Span word, const char *const *words)
{
    const char *text = scan->text + word.start;
    size_t length = word.end - word.start;
    for (; *words; words++) {
        if (**words == *text && strncmp(*words, text, length) == 0 && !(*words)[length]) {
            return true;
        }
    }
    return false;
}

/* The end of the comment or literal at `at`, or `at` if none starts there. */
static uint32_t skip_text(const Scan *scan, uint32_t at)
{
    const char *text = scan->text;
    if (text[at] == '/' && text[at + 1] == '*') {
        for (at += 2; at < scan->length && (text[at] != '*' || text[at + 1] != '/'); at++) {
        }
        return MIN(at + 2, scan->length);
    }
    bool is_comment = text[at] == '/' && text[at + 1] == '/';
    if (!is_comment && text[at] != '"' && text[at] != '\'') {
        return at;
    }
    char closer = is_comment ? '\n' : text[at];
    for (at++; at < scan->length && text[at] != closer && text[at] != '\n'; at++) {
        at += text[at] == '\\';
    }
    return MIN(at + (at < scan->length && text[at] != '\n'), scan->length);
}

/* ---- Macros that stand for attributes ---- */

static bool looks_like_macro(const Scan *scan, Span word)
{
    const char *text = scan->text + word.start;
    if (text[0] == '_' && (text[1] == '_' || g_ascii_isupper(text[1]))) {
        return true;
    }
    for (uint32_t i = 0; i < word.end - word.start; i++) {
        if (g_ascii_islower(text[i])) {
            return false;
        }
    }
    return word.end - word.start > 2;
}

/* How many of the run's words a declaration needs: a type and a name, unless that is yet to come. */
static int words_needed(const Run *run, char follower)
{
    bool names_class = run->is_tagged && (follower == '{' || follower == ':');
    if (run->follows_parameters && !run->has_builtin && run->length == 1 && strchr(";{", follower)) {
        return 0;
    }
    return (names_class || follower == '<' || follower == '&' ? 1 : 2) - run->has_builtin;
}

/* Blanks the words that look like macros, as far as the declaration can spare them. */
static void end_run(Scan *scan, char follower)
{
    const Run *run = &scan->run;
    int needed = words_needed(run, follower);
    int excess = run->length - needed;
    /* The last word is the name, except in `int unused MACRO` and `void f() MACRO`. */
    bool spares_last = run->length == 1 ? run->follows_parameters : run->length > 1 && strchr(",;)=", follower) && !looks_like_macro(scan, run->words[run->length - 2]);
    for (int i = run->length - (spares_last ? 1 : 2); i >= 0 && excess > 0; i--) {
        bool is_tag = run->is_tagged && i == run->tag && needed > 1;
        if (!is_tag && looks_like_macro(scan, run->words[i])) {
            blank(scan, run->words[i]);
            excess--;
        }
    }
    scan->run = (Run){0};
}

/* `a::b` is one name. */
static Span qualified_word_at(const Scan *scan, uint32_t at)
{
    Span word = word_at(scan, at);
    while (scan->text[word.end] == ':' && scan->text[word.end + 1] == ':') {
        word.end = word_at(scan, word.end + 2).end;
    }
    return word;
}

/* The type in `va_arg(list, char *)` is no expression. */
static void blank_type_argument(Scan *scan, uint32_t at)
{
    size_t room = MIN(scan->length - at, MAX_CONDITION);
    const char *end = memchr(scan->text + at, ')', room);
    const char *comma = end ? memchr(scan->text + at, ',', (size_t)(end - scan->text) - at) : NULL;
    if (comma && !memchr(comma, '(', (size_t)(end - comma))) {
        blank(scan, (Span){(uint32_t)(comma - scan->text), (uint32_t)(end - scan->text)});
    }
}

static void scan_word(Scan *scan)
{
    static const char *const QUALIFIERS[] = {
        "const", "static", "extern", "inline", "volatile", "register", "restrict", "typedef", "virtual",
        "explicit", "constexpr", "mutable", "friend", "typename", "final", "override", "noexcept", NULL};
    static const char *const BUILTINS[] = {"void", "char", "short", "int", "long", "float", "double",
                                           "signed", "unsigned", "bool", "auto", NULL};
    static const char *const BREAKS[] = {
        "return", "else", "case", "goto", "do", "sizeof", "new", "delete", "throw", "if", "for", "while",
        "switch", "namespace", "using", "operator", "template", "public", "private", "protected", "and",
        "or", "not", "__attribute__", "__asm__", "__asm", "__declspec", "__typeof__", NULL};
    Run *run = &scan->run;
    Span word = qualified_word_at(scan, scan->at);
    if (g_ascii_isdigit(scan->text[word.start]) || word_among(scan, word, BREAKS) || run->length == MAX_RUN) {
        end_run(scan, 'a');
    } else if (word_among(scan, word, BUILTINS)) {
        run->has_builtin = true;
    } else if (word_among(scan, word, WORDS("struct", "union", "enum", "class"))) {
        run->is_tagged = true;
        run->tag = run->length;
    } else if (word_among(scan, word, WORDS("va_arg"))) {
        blank_type_argument(scan, word.end);
    } else if (!word_among(scan, word, QUALIFIERS)) {
        run->words[run->length++] = word;
    }
    scan->at = word.end;
    scan->last = 'a';
}

static void scan_symbol(Scan *scan)
{
    char symbol = scan->text[scan->at];
    if (symbol == '(') {
        scan->after_name = scan->after_name << 1 | (scan->last == 'a' && scan->run.length > 0);
    }
    /* A second star after a word makes it a product: `ROWS * n * m`. */
    if (symbol != '*' || scan->run.follows_parameters || (scan->run.has_star && scan->last != '*')) {
        end_run(scan, symbol);
    }
    if (symbol == ')') {
        scan->run.follows_parameters = scan->after_name & 1;
        scan->after_name >>= 1;
    }
    scan->run.has_star = symbol == '*';
    scan->depth += (symbol == '{' || symbol == '(') - (symbol == '}' || symbol == ')');
    scan->last = symbol;
    scan->at = MAX(skip_text(scan, scan->at), scan->at + 1);
}

/* ---- Conditional groups ---- */

static uint32_t skip_space(const Scan *scan, uint32_t at, const char *spaces)
{
    for (;;) {
        at += (uint32_t)strspn(scan->text + at, spaces);
        uint32_t end = scan->text[at] == '/' ? skip_text(scan, at) : at;
        if (end == at) {
            return at;
        }
        at = end;
    }
}

/* Returns where the directive ends, and appends its words after `at` to `words`. */
static uint32_t read_directive(const Scan *scan, uint32_t at, GString *words)
{
    while (at < scan->length && scan->text[at] != '\n') {
        char byte = scan->text[at];
        uint32_t end = MAX(skip_text(scan, at), at + 1 + (byte == '\\' && scan->text[at + 1] == '\n'));
        bool is_space = g_ascii_isspace(byte) || end > at + 1 || (byte & 0x80);
        if (words && words->len < MAX_CONDITION && (!is_space || (words->len && words->str[words->len - 1] != ' '))) {
            g_string_append_c(words, is_space ? ' ' : byte);
        }
        at = end;
    }
    return at;
}

/* `#ifndef RING_H` before `#define RING_H` is no condition that anybody chooses. */
static bool is_include_guard(const Scan *scan, Span directive, const char *name)
{
    const char *next = scan->text + skip_space(scan, directive.end, " \t\n");
    next += strspn(next, "# \t");
    return scan->groups->len == 1 && g_str_has_prefix(next, "define") &&
           g_str_has_prefix(next + 6 + strspn(next + 6, " \t"), name);
}

static Name condition_of(Scan *scan, Span keyword, Span directive)
{
    g_autoptr(GString) words = g_string_new(NULL);
    read_directive(scan, keyword.end, words);
    const char *written = g_strchomp(words->str);
    bool negated = word_among(scan, keyword, WORDS("ifndef", "elifndef"));
    if (negated && is_include_guard(scan, directive, written)) {
        return 0;
    }
    if (!negated && !word_among(scan, keyword, WORDS("ifdef", "elifdef"))) {
        return builder_name(scan->builder, written);
    }
    g_autofree char *condition = g_strdup_printf("%sdefined(%s)", negated ? "!" : "", written);
    return builder_name(scan->builder, condition);
}

static Name negation(Scan *scan, Name condition)
{
    const char *text = builder_text(scan->builder, condition);
    g_autofree char *negated = strchr(text, ' ') ? g_strdup_printf("!(%s)", text)
                               : *text == '!'    ? g_strdup(text + 1)
                                                 : g_strconcat(*text ? "!" : "", text, NULL);
    return builder_name(scan->builder, negated);
}

static bool is_between_statements(const Scan *scan, Span directive)
{
    Span next = word_at(scan, skip_space(scan, directive.end, " \t\n"));
    return strchr(";{}:", scan->last) && !word_among(scan, next, WORDS("else", "catch"));
}

static Group *current_group(const Scan *scan)
{
    return &g_array_index(scan->groups, Group, scan->groups->len - 1);
}

static void begin_arm(Scan *scan, Span keyword, Span directive)
{
    Group *group = current_group(scan);
    Name own = word_among(scan, keyword, WORDS("else")) ? 0 : condition_of(scan, keyword, directive);
    group->condition = builder_join(scan->builder, group->excluded, " && ", own);
    group->excluded = builder_join(scan->builder, group->excluded, " && ", negation(scan, own));
    scan->depth = group->depth;
    scan->last = group->last;
    group->in_statement |= !is_between_statements(scan, directive);
    g_array_append_vals(scan->arms, &(Arm){directive}, 1);
}

static void end_arm(Scan *scan, Span directive)
{
    Group *group = current_group(scan);
    Arm *arm = &g_array_index(scan->arms, Arm, scan->arms->len - 1);
    arm->balance = scan->depth - group->depth;
    group->in_statement |= arm->balance != 0 || !is_between_statements(scan, directive);
    if (group->condition) {
        builder_region(scan->builder, REGION_CONDITION, group->condition, (Span){arm->directive.start, directive.start});
    }
}

static void end_group(Scan *scan, Span directive)
{
    const Group *group = current_group(scan);
    const Arm *arms = &g_array_index(scan->arms, Arm, group->first_arm);
    guint count = scan->arms->len - group->first_arm;
    for (guint i = 0; i < count && group->in_statement; i++) {
        Span code = {arms[i].directive.end, i + 1 < count ? arms[i + 1].directive.start : directive.start};
        blank(scan, arms[i].directive);
        if (i > 0 && arms[i].balance != 0 && arms[0].balance != 0) {
            blank(scan, code);
            builder_region(scan->builder, REGION_ERROR, 0, code);
        }
    }
    if (group->in_statement) {
        blank(scan, directive);
    }
    scan->depth = group->depth + arms[0].balance;
    g_array_set_size(scan->arms, group->first_arm);
    g_array_set_size(scan->groups, scan->groups->len - 1);
}

/* The grammar ends a macro at a comment inside it, and does not know `args...`. */
static void tidy_macro(Scan *scan, Span macro)
{
    const char *text = scan->text;
    for (uint32_t at = macro.start; at < macro.end;) {
        Span piece = {at, MAX(skip_text(scan, at), at + 1)};
        if (text[at] == '/' && text[at + 1] == '*' && piece.end < macro.end &&
            !memchr(text + at, '\n', piece.end - at)) {
            blank(scan, piece);
        } else if (is_word_byte(text[at]) && g_str_has_prefix(text + at + 1, "...)")) {
            blank(scan, (Span){at + 1, at + 4});
        }
        at = piece.end;
    }
}

static void scan_directive(Scan *scan)
{
    Span keyword = word_at(scan, scan->at + 1 + (uint32_t)strspn(scan->text + scan->at + 1, " \t"));
    Span directive = {scan->at, read_directive(scan, keyword.end, NULL)};
    scan->at = directive.end;
    end_run(scan, '#');
    if (word_among(scan, keyword, WORDS("define"))) {
        tidy_macro(scan, directive);
    } else if (word_among(scan, keyword, WORDS("if", "ifdef", "ifndef"))) {
        Group group = {scan->arms->len, .depth = scan->depth, .last = scan->last};
        g_array_append_val(scan->groups, group);
        begin_arm(scan, keyword, directive);
    } else if (scan->groups->len > 0 && word_among(scan, keyword, WORDS("else", "elif", "elifdef", "elifndef"))) {
        end_arm(scan, directive);
        begin_arm(scan, keyword, directive);
    } else if (scan->groups->len > 0 && word_among(scan, keyword, WORDS("endif"))) {
        end_arm(scan, directive);
        end_group(scan, directive);
    }
}

void c_prepare(char *text, size_t length, Builder *builder)
{
    g_autoptr(GArray) groups = g_array_new(false, false, sizeof(Group));
    g_autoptr(GArray) arms = g_array_new(false, false, sizeof(Arm));
    Scan scan = {text, 0, (uint32_t)length, builder, groups, arms, .last = ';'};
    while ((scan.at = skip_space(&scan, scan.at, " \t\n\f")) < scan.length) {
        if (text[scan.at] == '#') {
            scan_directive(&scan);
        } else if (is_word_byte(text[scan.at])) {
            scan_word(&scan);
        } else {
            scan_symbol(&scan);
        }
    }
}
