#include "analyzers/frontend/preprocess/headers.h"

#include "analyzers/frontend/preprocess/lexer.h"
#include "analyzers/language/traits.h"
#include "analyzers/source/include_path.h"
#include "analyzers/source/tree.h"
#include "base/parallel.h"
#include "rules/loader/rule.h"

#define MAX_NAME 128
#define MAX_NAMESAKES 256 /* definitions of one name that are looked at, the latest first */
#define MAX_IMPORTED 16   /* and that a file gets */

typedef struct HeaderMacro {
    const char *name;
    const char *text; /* from the name on */
    uint32_t header;
    bool is_literal; /* which is never expanded */
    const struct HeaderMacro *next;
} HeaderMacro;

typedef struct {
    const char *path;
    GStringChunk *texts;
    GArray *macros;       /* of HeaderMacro */
    GPtrArray *functions; /* the names of those that it declares */
    GArray *includes;     /* of uint32_t: other headers */
} Header;

struct HeaderMacros {
    const Rules *rules;
    uint32_t rule_languages;
    IncludePath *include_path; /* over `headers` */
    GArray *headers;
    GHashTable *by_name;   /* to the latest HeaderMacro */
    GHashTable *functions; /* a set of the macros' names that are also functions */
};

static Header *header_at(const HeaderMacros *macros, uint32_t index)
{
    return &g_array_index(macros->headers, Header, index);
}

static void skip_line(PpLexer *lexer)
{
    while (pp_lex_in_line(lexer).kind != PP_END) {
    }
}

/* After the word `include`. Adds the header that it names, if that is in the tree. */
static void read_include(const HeaderMacros *macros, const char *includer, const PpLexer *lexer,
                         GArray *includes)
{
    const char *name = lexer->text + lexer->at;
    name += strspn(name, " \t");
    if (*name == '"' || *name == '<') {
        g_autofree char *path = g_strndup(name + 1, MIN(strcspn(name + 1, "\">\n"), PATH_MAX));
        uint32_t header = include_path_find(macros->include_path, includer, path, *name == '"');
        g_array_append_vals(includes, &header, header != NONE);
    }
}

/* ---- Reading the headers ---- */

static void read_macro(Header *header, uint32_t index, PpLexer *lexer)
{
    PpToken name = pp_lex_in_line(lexer);
    PpToken first = pp_lex_in_line(lexer);
    bool is_single = pp_lex_in_line(lexer).kind == PP_END;
    bool is_blank_to_fill = first.kind == '@'; /* @VERSION@, in a config.h.in */
    skip_line(lexer);
    if (name.kind == PP_WORD && name.length < MAX_NAME) {
        HeaderMacro macro = {
            g_string_chunk_insert_len(header->texts, name.text, name.length),
            g_string_chunk_insert_len(header->texts, name.text, lexer->at - name.offset), index,
            is_blank_to_fill ||
                (is_single && (first.kind == PP_NUMBER || first.kind == PP_STRING))};
        g_array_append_val(header->macros, macro);
    }
}

static void read_header_text(const HeaderMacros *macros, uint32_t index, const char *text)
{
    Header *header = header_at(macros, index);
    PpLexer lexer = {text};
    PpToken last = {0};
    bool follows_type = false; /* `last` does */
    for (PpToken token; (token = pp_lex(&lexer)).kind != PP_END;) {
        if (token.kind == '#') {
            PpToken keyword = pp_lex_in_line(&lexer);
            if (pp_spells(&keyword, "define")) {
                read_macro(header, index, &lexer);
            } else if (pp_spells(&keyword, "include")) {
                read_include(macros, header->path, &lexer, header->includes);
            }
            skip_line(&lexer);
        } else if (token.kind == '(' && last.kind == PP_WORD && follows_type &&
                   !pp_looks_like_macro(last.text, last.length)) {
            g_ptr_array_add(header->functions,
                            g_string_chunk_insert_len(header->texts, last.text, last.length));
        }
        follows_type = last.kind == '*' ||
                       (last.kind == PP_WORD && !pp_spells_any(&last, PP_TEXTS("return", "else")));
        last = token;
    }
}

typedef struct {
    const HeaderMacros *macros;
    const SourceTree *tree;
    const FileId *files;
} HeaderJob;

static void read_header(uint32_t index, void *data)
{
    const HeaderJob *job = data;
    Header *header = header_at(job->macros, index);
    header->texts = g_string_chunk_new(1024);
    header->macros = g_array_new(false, false, sizeof(HeaderMacro));
    header->functions = g_ptr_array_new();
    header->includes = g_array_new(false, false, sizeof(uint32_t));
    size_t length = 0;
    g_autofree char *text = source_tree_read(job->tree, job->files[index], &length, NULL);
    if (text) {
        read_header_text(job->macros, index, text);
    }
}

static void index_names(HeaderMacros *macros)
{
    for (uint32_t i = 0; i < macros->headers->len; i++) {
        const GArray *own = header_at(macros, i)->macros;
        for (guint j = 0; j < own->len; j++) {
            HeaderMacro *macro = &g_array_index(own, HeaderMacro, j);
            macro->next = g_hash_table_lookup(macros->by_name, macro->name);
            g_hash_table_insert(macros->by_name, (char *)macro->name, macro);
        }
    }
    for (uint32_t i = 0; i < macros->headers->len; i++) {
        const GPtrArray *functions = header_at(macros, i)->functions;
        for (guint j = 0; j < functions->len; j++) {
            if (g_hash_table_contains(macros->by_name, functions->pdata[j])) {
                g_hash_table_add(macros->functions, functions->pdata[j]);
            }
        }
    }
}

static GArray *list_headers(const SourceTree *tree)
{
    GArray *files = g_array_new(false, false, sizeof(FileId));
    for (FileId id = 0; id < source_tree_count(tree); id++) {
        if (source_file_is_header(source_tree_file(tree, id))) {
            g_array_append_val(files, id);
        }
    }
    return files;
}

static bool has_same_headers(const HeaderMacros *sibling, const SourceTree *tree,
                             const GArray *files)
{
    bool same = sibling && sibling->headers->len == files->len;
    for (guint i = 0; same && i < files->len; i++) {
        same = source_tree_in_sibling(tree, g_array_index(files, FileId, i)) != NONE;
    }
    return same;
}

HeaderMacros *header_macros_new(const SourceTree *tree, const Rules *rules, HeaderMacros *sibling)
{
    g_autoptr(GArray) files = list_headers(tree);
    if (has_same_headers(sibling, tree, files)) {
        return g_atomic_rc_box_acquire(sibling);
    }
    HeaderMacros *macros = g_atomic_rc_box_new(HeaderMacros);
    *macros = (HeaderMacros){
        .rules = rules,
        .rule_languages = rule_language("c") | rule_language("cpp"),
        .include_path = include_path_new(tree, files),
        .headers = g_array_set_size(g_array_new(false, true, sizeof(Header)), files->len),
        .by_name = g_hash_table_new(g_str_hash, g_str_equal),
        .functions = g_hash_table_new(g_str_hash, g_str_equal),
    };
    for (uint32_t i = 0; i < files->len; i++) {
        header_at(macros, i)->path = include_path_name(macros->include_path, i);
    }
    parallel_for(files->len, read_header, &(HeaderJob){macros, tree, (FileId *)files->data});
    index_names(macros);
    return macros;
}

static void header_macros_clear(void *data)
{
    HeaderMacros *macros = data;
    for (uint32_t i = 0; i < macros->headers->len; i++) {
        Header *header = header_at(macros, i);
        g_string_chunk_free(header->texts);
        g_array_unref(header->macros);
        g_ptr_array_unref(header->functions);
        g_array_unref(header->includes);
    }
    g_array_unref(macros->headers);
    g_hash_table_unref(macros->by_name);
    g_hash_table_unref(macros->functions);
    include_path_free(macros->include_path);
}

void header_macros_unref(HeaderMacros *macros)
{
    if (macros) {
        g_atomic_rc_box_release_full(macros, header_macros_clear);
    }
}

/* ---- What one file needs ---- */

typedef struct {
    const HeaderMacros *macros;
    const char *path;
    GStringChunk *texts;
    GHashTable *seen;
    GPtrArray *words; /* each that the file or one of its macros has, once */
    bool *is_included;
    GString *out;
    const char *recent[512]; /* of `words`, by a hash: most words are repeats */
} MacroSearch;

static void note_word(MacroSearch *search, const PpToken *token)
{
    char word[MAX_NAME];
    if (token->kind != PP_WORD || token->length >= sizeof word) {
        return;
    }
    size_t hash = token->length * 67 + (guchar)token->text[0] * 29 +
                  (guchar)token->text[token->length / 2] * 7 +
                  (guchar)token->text[token->length - 1];
    const char **recent = &search->recent[hash % G_N_ELEMENTS(search->recent)];
    if (*recent && pp_spells(token, *recent)) {
        return;
    }
    memcpy(word, token->text, token->length);
    word[token->length] = '\0';
    *recent = g_hash_table_lookup(search->seen, word);
    if (!*recent) {
        *recent = g_string_chunk_insert_len(search->texts, word, token->length);
        g_hash_table_add(search->seen, (char *)*recent);
        g_ptr_array_add(search->words, (char *)*recent);
    }
}

/* Notes the words of `text`, and adds the headers that it includes, unless `includes` is NULL. */
static void read_words(MacroSearch *search, const char *text, GArray *includes)
{
    PpLexer lexer = {text};
    uint8_t last = PP_END;
    for (PpToken token; (token = pp_lex(&lexer)).kind != PP_END; last = token.kind) {
        if (includes && last == '#' && pp_spells(&token, "include")) {
            read_include(search->macros, search->path, &lexer, includes);
        }
        note_word(search, &token);
    }
}

static void follow_includes(MacroSearch *search, GArray *waiting)
{
    while (waiting->len > 0) {
        uint32_t index = g_array_index(waiting, uint32_t, --waiting->len);
        if (!search->is_included[index]) {
            search->is_included[index] = true;
            const GArray *more = header_at(search->macros, index)->includes;
            g_array_append_vals(waiting, more->data, more->len);
        }
    }
}

/* A header often relies on what was included before it, and a build may make a header that is not
 * in the tree. So a name in capitals that no included header has means its nearest definition. */
static uint32_t nearest_header(const MacroSearch *search, const HeaderMacro *macro)
{
    uint32_t nearest = NONE;
    size_t best = 0;
    for (int i = 0; macro && i < MAX_NAMESAKES; macro = macro->next, i++) {
        if (search->is_included[macro->header]) {
            return NONE;
        }
        const char *path = header_at(search->macros, macro->header)->path;
        size_t closeness =
            include_path_closeness(search->macros->include_path, macro->header, search->path);
        if (closeness > best && !g_str_equal(path, search->path) &&
            pp_looks_like_macro(macro->name, strlen(macro->name))) {
            nearest = macro->header;
            best = closeness;
        }
    }
    return nearest;
}

static void import_definitions(MacroSearch *search, const HeaderMacro *macro)
{
    uint32_t nearest = nearest_header(search, macro);
    const HeaderMacro *found[MAX_IMPORTED];
    int count = 0;
    bool all_literal = true;
    for (int i = 0; macro && i < MAX_NAMESAKES && count < MAX_IMPORTED; macro = macro->next, i++) {
        if (search->is_included[macro->header] || macro->header == nearest) {
            found[count++] = macro;
            all_literal &= macro->is_literal;
        }
    }
    while (!all_literal && count-- > 0) {
        /* The empty line ends a definition that ends in a backslash. */
        g_string_append(g_string_append(search->out, "#define "), found[count]->text);
        g_string_append(search->out, "\n\n");
        read_words(search, found[count]->text, NULL);
    }
}

static void note_if_known(MacroSearch *search, const char *word)
{
    const HeaderMacros *macros = search->macros;
    bool is_known = g_hash_table_contains(macros->functions, word);
    bool is_notable = false;
    uint32_t subjects = macros->rules ? rules_subjects(macros->rules, word) : 0;
    for (RuleSubject subject = 0; subjects >> subject; subject++) {
        const RulePattern *pattern = rules_find(macros->rules, subject, word);
        for (; pattern; pattern = pattern->next) {
            const Rule *rule = pattern->rule;
            if (rule->languages & macros->rule_languages && pattern->owner_kind == OWNER_NONE) {
                is_known = true;
                is_notable |= !rule->built_in || rule->kind == RULE_SOURCE ||
                              (rule->kind == RULE_SINK && rule->lead);
            }
        }
    }
    if (is_known) {
        g_string_append(g_string_append(search->out, word), is_notable ? "!\n" : "\n");
    }
}

char *header_macros_for(const HeaderMacros *macros, const char *path, const char *text)
{
    g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    g_autoptr(GArray) includes = g_array_new(false, false, sizeof(uint32_t));
    g_autofree bool *is_included = g_new0(bool, macros->headers->len);
    MacroSearch search = {macros, path, texts, seen, words, is_included, g_string_new(NULL)};
    read_words(&search, text, includes);
    follow_includes(&search, includes);
    for (guint i = 0; i < words->len; i++) {
        note_if_known(&search, words->pdata[i]);
        const HeaderMacro *macro = g_hash_table_lookup(macros->by_name, words->pdata[i]);
        if (macro) {
            import_definitions(&search, macro);
        }
    }
    return g_string_free(search.out, false);
}
