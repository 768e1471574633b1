/* The registry of lowerings, and the way from text to IR. */
#include "analyzers/frontend/frontend.h"

#include "analyzers/frontend/lower/lowering.h"
#include "analyzers/frontend/preprocess/preprocess.h"
#include "analyzers/frontend/syntax/recovery.h"
#include "base/error.h"

/* A language's first row serves every file that no later row claims by its ending. */
static const struct {
    const Language *language;
    const char *ending;
} LOWERINGS[] = {
    {&LANG_RUST},       {&LANG_C},          {&LANG_CPP},         {&LANG_GO},   {&LANG_PYTHON},
    {&LANG_JAVASCRIPT}, {&LANG_TYPESCRIPT}, {&LANG_TSX, ".tsx"}, {&LANG_JAVA},
};

static bool listed(const char *const *list, const char *word)
{
    return list && word && g_strv_contains(list, word);
}

static const Language *dialect_for(LanguageId id, const char *path)
{
    const Language *found = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(LOWERINGS); i++) {
        const char *ending = LOWERINGS[i].ending;
        if (LOWERINGS[i].language->id == id && (!ending || g_str_has_suffix(path, ending))) {
            found = LOWERINGS[i].language;
        }
    }
    return found;
}

/* ---- Grammars ---- */

static const NodeRule *find_node_rule(const NodeRule *node_rules, const char *kind)
{
    for (; node_rules && node_rules->kind; node_rules++) {
        if (strcmp(node_rules->kind, kind) == 0) {
            return node_rules;
        }
    }
    return NULL;
}

static Kind kind_of(const Language *language, const char *name, bool named)
{
    Kind kind = {.name = name, .named = named};
    if (!named) {
        kind.punctuation = name[0] && !name[1] && strchr("()[]{},;", name[0]);
        return kind;
    }
    kind.comment = listed(language->comments, name);
    kind.string = listed(language->strings, name);
    kind.node_rule = find_node_rule(language->node_rules, name);
    kind.node_rule =
        kind.node_rule ? kind.node_rule : find_node_rule(language->inherited_forms, name);
    return kind;
}

static Grammar *grammar_new(const Language *language)
{
    Grammar *grammar = g_new(Grammar, 1);
    grammar->language = language->grammar();
    grammar->kind_count = ts_language_symbol_count(grammar->language) + 1;
    grammar->kinds = g_new(Kind, grammar->kind_count);
    for (uint32_t symbol = 0; symbol + 1 < grammar->kind_count; symbol++) {
        bool named = ts_language_symbol_type(grammar->language, symbol) == TSSymbolTypeRegular;
        const char *name = ts_language_symbol_name(grammar->language, symbol);
        grammar->kinds[symbol] = kind_of(language, name, named);
    }
    grammar->kinds[grammar->kind_count - 1] = kind_of(language, "ERROR", true);
    run_rules_init(&grammar->runs, grammar->language,
                   language_traits(language->id)->statements.by_indentation);
    return grammar;
}

/* Made when first needed, and kept. */
static const Grammar *grammar_of(const Language *language)
{
    static GMutex lock;
    static GHashTable *grammars;
    g_mutex_lock(&lock);
    grammars = grammars ? grammars : g_hash_table_new(NULL, NULL);
    Grammar *grammar = g_hash_table_lookup(grammars, language);
    if (!grammar) {
        grammar = grammar_new(language);
        g_hash_table_insert(grammars, (void *)language, grammar);
    }
    g_mutex_unlock(&lock);
    return grammar;
}

static Syntax *recover(Syntax *syntax, const Language *language, char *text, size_t length)
{
    RecoveryRules rules = {grammar_of(language), language->rewrites,
                           language_traits(language->id)->statements};
    return syntax_damage(syntax) > 0 ? syntax_recover(syntax, &rules, text, length) : syntax;
}

/* Changes `*language` if its fallback reads the text better, and `text` where it has errors. */
static Syntax *parse_best(const Language **language, char *text, size_t length, GError **error)
{
    g_autoptr(Syntax) first = syntax_parse_first(grammar_of(*language), text, length, error);
    const Language *fallback = (*language)->fallback;
    if (first && fallback && syntax_damage(first) > 0) {
        g_autoptr(Syntax) second = syntax_parse(grammar_of(fallback), text, length, NULL);
        if (second && syntax_damage(second) < syntax_damage(first)) {
            *language = fallback;
            return recover(g_steal_pointer(&second), fallback, text, length);
        }
    }
    return first ? recover(g_steal_pointer(&first), *language, text, length) : NULL;
}

/* ---- Lowering ---- */

static void add_regions(Builder *builder, const GArray *regions)
{
    for (guint i = 0; i < regions->len; i++) {
        Region region = g_array_index(regions, Region, i);
        builder_region(builder, region.kind, region.name, region.span);
    }
}

static void lower_root(Lowering *l)
{
    if (l->language->file) {
        l->language->file(l, syntax_root(l->syntax));
    } else {
        lower_value(l, syntax_root(l->syntax));
    }
}

static bool lower_plain(Lowering *l, size_t length, GError **error)
{
    g_autofree char *text = g_strndup(l->text, length);
    l->text = text;
    if (l->language->prepare) {
        l->language->prepare(text, length, l->builder);
    }
    g_autoptr(Syntax) syntax = l->syntax = parse_best(&l->language, text, length, error);
    if (!syntax) {
        return false;
    }
    const Node *first = node_child(syntax_root(syntax), 0);
    add_regions(l->builder, syntax_regions(syntax));
    l->doc = leading_comment(l->builder, l->text, syntax_regions(syntax),
                             first ? first->span.start : NONE);
    lower_root(l);
    return syntax_check_limits(syntax, error);
}

static bool lower_preprocessed(Lowering *l, size_t length, const char *macros, GError **error)
{
    g_autoptr(Preprocessed) preprocessed =
        preprocess(l->text, length, macros, l->language == &LANG_CPP, l->builder);
    if (!preprocessed) {
        return syntax_fail_for_memory(error);
    }
    l->doc = leading_comment(l->builder, l->text, preprocessed_regions(preprocessed),
                             preprocessed_first_code(preprocessed));
    const GString *text = preprocessed_text(preprocessed);
    l->text = text->str;
    g_autoptr(Syntax) syntax = l->syntax = parse_best(&l->language, text->str, text->len, error);
    if (!syntax) {
        return false;
    }
    const GArray *regions = syntax_regions(syntax);
    for (guint i = 0; i < regions->len; i++) {
        Region region = g_array_index(regions, Region, i);
        if (region.kind == REGION_ERROR && !preprocessed_is_dead(preprocessed, region.span.start)) {
            builder_region(l->builder, REGION_ERROR, 0, region.span);
        }
    }
    lower_root(l);
    preprocessed_finish(preprocessed);
    return true;
}

static IrFile *lower_as(const Language *dialect, const ParseJob *job, GError **error)
{
    Builder *builder = builder_new(dialect->id, job->text, job->length);
    Body top_level = {.result = NONE, .done = NONE};
    g_autoptr(GHashTable) uses = g_hash_table_new(NULL, NULL);
    Lowering l = {dialect, job->path, job->text, NULL, builder, &top_level, .uses = uses};
    bool lowered = dialect->is_preprocessed
                       ? lower_preprocessed(&l, job->length, job->macros, error)
                       : lower_plain(&l, job->length, error);
    g_autoptr(IrFile) ir = builder_finish(builder, l.package, l.doc);
    return lowered ? g_steal_pointer(&ir) : NULL;
}

static size_t unparsed_bytes(const IrFile *ir)
{
    size_t bytes = 0;
    for (const Region *region = ir->regions.at;
         region && region < ir->regions.at + ir->regions.count; region++) {
        bytes += region->kind == REGION_ERROR ? 1 + region->span.end - region->span.start : 0;
    }
    return bytes;
}

IrFile *lower_source(const ParseJob *job, GError **error)
{
    const Language *dialect = dialect_for(job->language, job->path);
    if (!dialect) {
        fail(error, "there is no parser for this language; exclude the file");
        return NULL;
    }
    dialect = dialect->dialect ? dialect->dialect(job->path, job->text, job->length) : dialect;
    g_autoptr(IrFile) ir = lower_as(dialect, job, error);
    /* A header may be C++ with no line that shows it, as when a macro opens its namespace. */
    if (ir && dialect == &LANG_C && g_str_has_suffix(job->path, ".h") && unparsed_bytes(ir) > 0) {
        g_autoptr(IrFile) other = lower_as(&LANG_CPP, job, NULL);
        if (other && 2 * unparsed_bytes(other) < unparsed_bytes(ir)) {
            return g_steal_pointer(&other);
        }
    }
    return g_steal_pointer(&ir);
}
