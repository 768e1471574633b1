#include "analyzers/frontend/preprocess/unit.h"

/* Names with a space after each. */
static const struct {
    Keyword keyword;
    const char *in_both;
    const char *in_cpp;
} KEYWORDS[] = {
    {KEY_QUALIFIER, "const static extern inline volatile register typedef constexpr thread_local ",
     "virtual explicit mutable friend typename consteval constinit final override "},
    {KEY_BUILTIN,
     "void char short int long float double signed unsigned bool _Bool auto "
     "__int8 __int16 __int32 __int64 __int128 ",
     ""},
    {KEY_TAG, "struct union enum ", "class "},
    {KEY_ATTRIBUTE,
     "__attribute__ __attribute __declspec __pragma _Pragma _Alignas alignas __extension__ "
     "__cdecl __stdcall __fastcall __thiscall __vectorcall __inline __inline__ __forceinline "
     "__restrict __restrict__ __const __volatile__ __thread _Thread_local _Noreturn _Complex "
     "_Nullable _Nonnull __unaligned ",
     ""},
    {KEY_TYPEOF, "typeof __typeof __typeof__ typeof_unqual ", ""},
    {KEY_CONTROL, "if for while switch __except ", "catch "},
    {KEY_BODY, "else do __try __finally ", "try "},
    {KEY_JUMP, "return goto break continue ", "throw co_return "},
    {KEY_LABEL, "case default ", "public private protected "},
    {KEY_OTHER,
     "sizeof offsetof alignof _Alignof __alignof__ _Generic asm __asm __asm__ true false NULL "
     "_Static_assert static_assert ",
     "new delete operator namespace using template noexcept decltype requires concept this and or "
     "not xor bitand bitor compl not_eq co_await co_yield typeid "},
};

static guint word_hash(const void *key)
{
    const PpWord *word = key;
    guint hash = 0;
    for (uint32_t i = 0; i < word->length; i++) {
        hash = hash * 31 + (guchar)word->text[i];
    }
    return hash;
}

static gboolean word_equal(const void *a, const void *b)
{
    const PpWord *left = a;
    const PpWord *right = b;
    return left->length == right->length && memcmp(left->text, right->text, left->length) == 0;
}

void pp_intern(PpUnit *unit, PpToken *token)
{
    if (token->kind != PP_WORD) {
        return;
    }
    PpWord key = {token->text, token->length};
    token->word = g_hash_table_lookup(unit->words, &key);
    if (!token->word) {
        key.looks_like_macro = pp_looks_like_macro(key.text, key.length);
        token->word = g_memdup2(&key, sizeof key);
        g_hash_table_add(unit->words, token->word);
    }
}

static void add_keywords(PpUnit *unit, const char *names, Keyword keyword)
{
    PpLexer lexer = {names};
    for (PpToken token = pp_lex(&lexer); token.kind == PP_WORD; token = pp_lex(&lexer)) {
        pp_intern(unit, &token);
        token.word->keyword = keyword;
    }
}

void pp_unit_init(PpUnit *unit, const char *text, size_t length, bool is_cpp, Builder *builder)
{
    *unit = (PpUnit){
        .text = text,
        .length = (uint32_t)length,
        .is_cpp = is_cpp,
        .builder = builder,
        .uses = g_array_new(false, true, sizeof(MacroUse)),
        .regions = g_array_new(false, false, sizeof(Region)),
        .macros = g_array_new(false, false, sizeof(Definition)),
        .includes = g_array_new(false, false, sizeof(Import)),
        .words = g_hash_table_new_full(word_hash, word_equal, g_free, NULL),
        .texts = g_string_chunk_new(1024),
        .blocks = g_ptr_array_new_with_free_func(g_free),
        .first_code = NONE,
    };
    g_array_set_size(unit->uses, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(KEYWORDS); i++) {
        add_keywords(unit, KEYWORDS[i].in_both, KEYWORDS[i].keyword);
        add_keywords(unit, is_cpp ? KEYWORDS[i].in_cpp : "", KEYWORDS[i].keyword);
    }
}

void pp_unit_clear(PpUnit *unit)
{
    g_clear_pointer(&unit->tokens, pp_tokens_free);
    g_array_unref(unit->uses);
    g_array_unref(unit->regions);
    g_array_unref(unit->macros);
    g_array_unref(unit->includes);
    g_hash_table_unref(unit->words);
    g_string_chunk_free(unit->texts);
    g_ptr_array_unref(unit->blocks);
}

PpToken pp_make_token(PpUnit *unit, const char *text, const PpToken *beside)
{
    PpToken token = pp_lex(&(PpLexer){g_string_chunk_insert_const(unit->texts, text)});
    pp_intern(unit, &token);
    token.offset = beside->offset;
    token.expansion = beside->expansion;
    token.flags = beside->flags & ~PP_STARTS_LINE;
    token.depth = beside->depth;
    return token;
}

Span pp_span(const PpUnit *unit, const PpToken *token)
{
    if (token->flags & PP_FROM_BODY) {
        return g_array_index(unit->uses, MacroUse, token->expansion).span;
    }
    /* A token that was made has a length of its own. */
    bool is_written = token->text == unit->text + token->offset;
    uint32_t length = is_written ? token->length : 1;
    return (Span){token->offset, MIN(token->offset + length, unit->length)};
}

void pp_add_region(PpUnit *unit, RegionKind kind, StringId name, Span span)
{
    g_array_append_vals(unit->regions, &(Region){kind, name, span}, 1);
}
