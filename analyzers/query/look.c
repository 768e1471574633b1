/* The table of verbs. analyzers/look/ holds their code. */
#include "analyzers/query/look.h"

#include <string.h>

#include "analyzers/query/query.h"
#include "base/error.h"
#include "base/text.h"

const LookVerb LOOK_VERBS[] = {
    {"read", "PATH:FROM-TO", "Shows lines of any file, numbered.", look_read},
    {"def", "NAME",
     "Shows the function, type, field, constant or macro of that name, also in dependencies.",
     look_def},
    {"callers", "NAME [--depth N]", "Lists calls to a function, and its uses as a value.",
     look_callers, LOOK_NEEDS_FLOWS},
    {"callees", "NAME [--depth N]", "Lists what a function calls.", look_callees, LOOK_NEEDS_FLOWS},
    {"refs", "NAME", "Lists every use of a name in code, calls last.", look_refs},
    {"field", "NAME [--writes|--reads]", "Lists who writes and reads a field or global.",
     look_field},
    {"impls", "NAME", "Lists what implements a trait, a method or a function pointer.", look_impls},
    {"guards", "PATH:LINE", "Lists the checks on the way to a line.", look_guards},
    {"flows", "PATH[:LINE]", "Shows how untrusted input passes through a file or line.", look_flows,
     LOOK_NEEDS_RANKING},
    {"grep", "REGEX [--in GLOB]", "Searches all files, build files and docs too.", look_grep},
    {"why", "PATH", "Explains a file's score, term by term.", look_why, LOOK_NEEDS_RANKING},
    {"facts", "PATH[:LINE]", "Shows how a file or function was parsed.", look_facts},
    {NULL},
};

static const LookVerb *find_verb(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(LOOK_VERBS)];
    for (size_t i = 0; i < G_N_ELEMENTS(LOOK_VERBS); i++) {
        names[i] = LOOK_VERBS[i].name;
    }
    int position = text_choice(name, names);
    if (position < 0) {
        g_autofree char *advice = text_suggest(name, names);
        fail(error, "there is no look-up called \"%s\"; %s", name, advice);
        return NULL;
    }
    return &LOOK_VERBS[position];
}

LookNeed look_need(const char *verb_name)
{
    const LookVerb *verb = find_verb(verb_name, NULL);
    return verb ? verb->need : LOOK_NEEDS_PROGRAM;
}

cJSON *look_up(const Look *look, const char *verb_name, const char *argument, GError **error)
{
    const LookVerb *verb = find_verb(verb_name, error);
    if (!verb) {
        return NULL;
    }
    /* Spaces matter in a pattern. */
    g_autofree char *trimmed = g_strdup(argument);
    if (!*(verb->run == look_grep ? trimmed : g_strstrip(trimmed))) {
        fail(error, "%s needs an argument; write %s %s", verb->name, verb->name, verb->argument);
        return NULL;
    }
    RedactedSources *redacted = look->analysis->redacted;
    g_autoptr(cJSON) answer = cJSON_CreateObject();
    json_set_string(answer, "verb", verb->name);
    json_set_string(answer, "argument", trimmed);
    Query query = {look, look->analysis->program, look->analysis->tree, redacted, trimmed};
    query.results = cJSON_AddArrayToObject(answer, "results");
    query.notes = cJSON_AddArrayToObject(answer, "notes");
    if (!verb->run(&query, error)) {
        return NULL;
    }
    json_set_number(answer, "left_out", query.left_out);
    return g_steal_pointer(&answer);
}
