/* The first pass: text to tokens. It records comments, strings, includes, macros and the condition
 * of each arm of an #if, so that the parser need see none of them. */
#include "analyzers/frontend/preprocess/unit.h"
#include "analyzers/ir/words.h"

#define MAX_CONDITION 120
#define MAX_VALUE 200
#define MAX_BODY 600

/* An #if that has not ended. */
typedef struct {
    uint32_t arm_start;
    StringId condition; /* of the current arm */
    StringId excluded;  /* that no earlier arm was taken */
    bool is_dead;       /* the current arm, by its own condition or an outer one */
} OpenGroup;

typedef struct {
    PpUnit *unit;
    PpLexer lexer;
    bool is_own; /* the text is the file's */
    PpTokens *tokens;
    GArray *groups;
    GString *words; /* of the current directive, after its keyword */
} DirectiveReader;

static bool is_dead(const DirectiveReader *reader)
{
    const GArray *groups = reader->groups;
    return groups->len > 0 && g_array_index(groups, OpenGroup, groups->len - 1).is_dead;
}

/* Fills `words` with the rest of the line, with one space for each gap. Returns the end of its last
 * token. */
static uint32_t read_words(DirectiveReader *reader)
{
    GString *words = g_string_truncate(reader->words, 0);
    uint32_t end = reader->lexer.at;
    for (PpToken token; (token = pp_lex_in_line(&reader->lexer)).kind != PP_END;) {
        if (words->len <= MAX_BODY + MAX_VALUE) {
            g_string_append_len(words, " ", words->len > 0 && token.offset > end);
            g_string_append_len(words, token.text, MIN(token.length, MAX_BODY + MAX_VALUE));
        }
        end = token.offset + token.length;
    }
    g_strdelimit(words->str, "\n", ' ');
    return end;
}

/* At most `limit` bytes, and no part of a character. */
static StringId name_within(const DirectiveReader *reader, const char *text, size_t length,
                            size_t limit)
{
    const char *end = NULL;
    g_utf8_validate_len(text, MIN(length, limit), &end);
    return builder_name_sized(reader->unit->builder, text, (size_t)(end - text));
}

/* ---- Conditions ---- */

/* `#ifndef RING_H` before `#define RING_H` is no condition that anybody chooses. */
static bool is_include_guard(const DirectiveReader *reader)
{
    PpLexer ahead = reader->lexer;
    PpToken hash = pp_lex(&ahead);
    while (hash.kind == PP_COMMENT) {
        hash = pp_lex(&ahead);
    }
    PpToken keyword = pp_lex(&ahead);
    PpToken name = pp_lex(&ahead);
    return reader->groups->len == 1 && hash.kind == '#' && pp_spells(&keyword, "define") &&
           pp_spells(&name, reader->words->str);
}

static StringId condition_of(const DirectiveReader *reader, const PpToken *keyword)
{
    Builder *builder = reader->unit->builder;
    bool negated = pp_spells_any(keyword, PP_TEXTS("ifndef", "elifndef"));
    if (pp_spells(keyword, "else") || (negated && is_include_guard(reader))) {
        return 0;
    }
    StringId written = name_within(reader, reader->words->str, reader->words->len, MAX_CONDITION);
    if (!negated && !pp_spells_any(keyword, PP_TEXTS("ifdef", "elifdef"))) {
        return written;
    }
    g_autofree char *condition =
        g_strdup_printf("%sdefined(%s)", negated ? "!" : "", builder_text(builder, written));
    return builder_name(builder, condition);
}

static StringId negation(Builder *builder, StringId condition)
{
    const char *text = builder_text(builder, condition);
    if (!*text || (*text == '!' && !strchr(text, ' '))) {
        return builder_name(builder, *text ? text + 1 : NULL);
    }
    g_autofree char *negated = g_strdup_printf(strchr(text, ' ') ? "!(%s)" : "!%s", text);
    return builder_name(builder, negated);
}

static void begin_arm(DirectiveReader *reader, OpenGroup group, const PpToken *keyword,
                      PpToken *directive)
{
    Builder *builder = reader->unit->builder;
    bool is_never = g_str_equal(reader->words->str, "0");
    group.is_dead = is_never || is_dead(reader);
    group.arm_start = directive->offset;
    g_array_set_size(reader->groups, reader->groups->len + 1);
    StringId own = condition_of(reader, keyword);
    group.condition = builder_join(builder, group.excluded, " && ", own);
    group.excluded = builder_join(builder, group.excluded, " && ", negation(builder, own));
    g_array_index(reader->groups, OpenGroup, reader->groups->len - 1) = group;
    directive->flags = (is_never ? PP_DEAD : 0) | (pp_spells(keyword, "else") ? PP_LAST_ARM : 0);
}

static OpenGroup end_arm(DirectiveReader *reader, uint32_t end)
{
    OpenGroup group = g_array_index(reader->groups, OpenGroup, reader->groups->len - 1);
    g_array_set_size(reader->groups, reader->groups->len - 1);
    if (group.condition) {
        pp_add_region(reader->unit, REGION_CONDITION, group.condition,
                      (Span){group.arm_start, end});
    }
    return group;
}

/* ---- Macros and includes ---- */

static bool is_one_word(const char *text)
{
    return *text && !text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.")];
}

static void describe_value(const DirectiveReader *reader, const char *text, Definition *definition)
{
    size_t length = strlen(text);
    bool is_wrapped = length > 2 && *text == '(' && strpbrk(text + 1, "()") == text + length - 1;
    StringId value =
        name_within(reader, text + is_wrapped, length - (is_wrapped ? 2 : 0), MAX_VALUE);
    text = builder_text(reader->unit->builder, value);
    const char *magnitude = text + (*text == '-');
    if (*text == '"' || *text == '\'' || (is_one_word(magnitude) && g_ascii_isdigit(*magnitude))) {
        definition->value = value;
    } else if (!*text || is_one_word(text)) {
        definition->type = value;
        return;
    }
    definition->kind = DEFINITION_CONSTANT;
    definition->expression = value;
}

static void record_macro(const DirectiveReader *reader, Span span)
{
    const char *words = reader->words->str;
    const char *rest = words;
    while (is_word_character(*rest)) {
        rest++;
    }
    Definition macro = {DEFINITION_MACRO, name_within(reader, words, rest - words, MAX_VALUE),
                        .span = span};
    const char *closing = strchr(rest, ')');
    if (*rest != '(') {
        describe_value(reader, rest + (*rest == ' '), &macro);
    } else if (closing && closing[1] && strlen(rest) <= MAX_BODY) {
        macro.expression = name_within(reader, rest, strlen(rest), MAX_BODY);
    }
    g_array_append_val(reader->unit->macros, macro);
}

static void record_include(const DirectiveReader *reader, Span directive)
{
    const char *path = reader->words->str;
    const char *end = *path == '"' || *path == '<' ? strpbrk(path + 1, "\">") : NULL;
    if (!end) {
        return;
    }
    StringId name = name_within(reader, path + 1, end - path - 1, MAX_VALUE);
    g_array_append_vals(reader->unit->includes, &(Import){0, name, directive.start}, 1);
    if (*path == '"' && !end[1]) {
        pp_add_region(reader->unit, REGION_STRING, 0,
                      (Span){directive.end - reader->words->len, directive.end});
    }
}

/* Finding ids rest on which comments have regions, and one after `#define A 1 //` has none. */
static void record_last_comment(const DirectiveReader *reader, uint32_t end, bool is_macro)
{
    PpToken comment = pp_lex(&(PpLexer){reader->lexer.text, end});
    if (comment.kind == PP_COMMENT && comment.offset < reader->lexer.at &&
        (!is_macro || comment.text[1] == '*')) {
        pp_add_region(reader->unit, REGION_COMMENT, 0,
                      (Span){comment.offset, comment.offset + comment.length});
    }
}

/* ---- The text ---- */

static PpKind kind_of_directive(const DirectiveReader *reader, const PpToken *keyword)
{
    if (pp_spells_any(keyword, PP_TEXTS("define", "undef"))) {
        return *keyword->text == 'd' ? PP_DEFINE : PP_UNDEFINE;
    }
    if (pp_spells_any(keyword, PP_TEXTS("if", "ifdef", "ifndef"))) {
        return PP_IF;
    }
    if (reader->groups->len == 0) {
        return PP_END;
    }
    if (pp_spells_any(keyword, PP_TEXTS("else", "elif", "elifdef", "elifndef"))) {
        return PP_ELSE;
    }
    return pp_spells(keyword, "endif") ? PP_ENDIF : PP_END;
}

/* The text of a PP_DEFINE or PP_UNDEFINE starts after its keyword. */
static void read_directive(DirectiveReader *reader, uint32_t start)
{
    PpToken keyword = pp_lex_in_line(&reader->lexer);
    PpToken directive = {reader->lexer.text + reader->lexer.at, .offset = start,
                         .kind = kind_of_directive(reader, &keyword)};
    Span span = {start, read_words(reader)};
    if (directive.kind == PP_IF) {
        begin_arm(reader, (OpenGroup){0}, &keyword, &directive);
    } else if (directive.kind == PP_ELSE) {
        begin_arm(reader, end_arm(reader, start), &keyword, &directive);
    } else if (directive.kind == PP_ENDIF) {
        end_arm(reader, start);
    } else if (reader->is_own && directive.kind == PP_DEFINE) {
        record_macro(reader, span);
    } else if (reader->is_own && pp_spells(&keyword, "include")) {
        record_include(reader, span);
    }
    if (reader->is_own) {
        record_last_comment(reader, span.end, directive.kind == PP_DEFINE);
    }
    if (directive.kind >= PP_IF || (directive.kind != PP_END && !is_dead(reader))) {
        pp_append(reader->tokens, &directive);
    }
}

static void read_token(DirectiveReader *reader, PpToken token)
{
    PpUnit *unit = reader->unit;
    Span span = {token.offset, token.offset + token.length};
    if (reader->is_own && (token.kind == PP_COMMENT || token.kind == PP_STRING)) {
        pp_add_region(unit, token.kind == PP_STRING ? REGION_STRING : REGION_COMMENT, 0, span);
    }
    if (token.kind == PP_COMMENT) {
        return;
    }
    if (reader->is_own) {
        unit->first_code = MIN(unit->first_code, token.offset);
    }
    if (token.kind == '#' && token.flags & PP_STARTS_LINE) {
        read_directive(reader, token.offset);
        return;
    }
    pp_intern(unit, &token);
    token.flags |= is_dead(reader) ? PP_DEAD : 0;
    pp_append(reader->tokens, &token);
}

PpTokens *pp_read(PpUnit *unit, const char *text, size_t most)
{
    g_autoptr(PpTokens) tokens = pp_tokens_new(MIN(strlen(text) / 5, most));
    g_autoptr(GArray) groups = g_array_new(false, true, sizeof(OpenGroup));
    g_autoptr(GString) words = g_string_new(NULL);
    DirectiveReader reader = {unit, {text}, text == unit->text, tokens, groups, words};
    uint8_t starts_line = 0; /* but for comments */
    for (PpToken token; (token = pp_lex(&reader.lexer)).kind != PP_END;) {
        token.flags |= starts_line;
        starts_line = token.kind == PP_COMMENT ? token.flags : 0;
        read_token(&reader, token);
        if (tokens->len + unit->regions->len > most) {
            return NULL;
        }
    }
    while (groups->len > 0) {
        end_arm(&reader, reader.lexer.at);
        pp_append(tokens, &(PpToken){"", .offset = reader.lexer.at, .kind = PP_ENDIF});
    }
    return g_steal_pointer(&tokens);
}
