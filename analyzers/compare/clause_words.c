#include "analyzers/compare/clause_words.h"

#include "analyzers/ir/words.h"
#include "base/yaml.h"
#include "rules/loader/data.h"

static const char *const LIST_NAMES[] = {"failing",     "reporting", "remarking",
                                         "complaining", "ending",    "asking",
                                         "validating",  "guarding",  "security"};

typedef struct {
    GHashTable *stems[G_N_ELEMENTS(LIST_NAMES)];
    GStrv adapters;
} ClauseWords;

static void *read_words(void *unused G_GNUC_UNUSED)
{
    g_autoptr(Yaml) file =
        yaml_parse(embedded_text(RULE_FILES, "clauses.yml"), "clauses.yml", NULL);
    ClauseWords *words = g_new(ClauseWords, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(LIST_NAMES); i++) {
        words->stems[i] = stems_new(yaml_string(file, LIST_NAMES[i], ""));
    }
    words->adapters = g_strsplit_set(yaml_string(file, "adapters", ""), " \n", -1);
    return words;
}

static const ClauseWords *clause_words(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, read_words, NULL);
}

bool name_is_listed(const char *name, ClauseWordList list)
{
    return stems_count(clause_words()->stems[list], name) > 0;
}

bool name_is_adapter(const char *name)
{
    return *name && g_strv_contains((const char *const *)clause_words()->adapters, name);
}
