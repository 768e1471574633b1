#include "src/cli/options.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "src/cli/later_commands.h"

#define DEFAULT_TOP 25
#define MAX_WORKERS 256
#define MAX_PASSES 100

static const char *const COLORS[] = {"auto", "always", "never", NULL};

/* Values that are checked before they enter Options. */
typedef struct {
    char *directory, *format, *color, *top, *shard, *workers, *hunters, *passes;
    char *max_cost, *max_tokens, *max_time, *fail_on, *budget;
    gboolean no_cache;
    bool dashed_command; /* as in `bugs --init`, which is never a scope */
} RawOptions;

static void words_clear(RawOptions *words)
{
    char *texts[] = {words->directory, words->format,     words->color,    words->top,
                     words->shard,     words->workers,    words->hunters,  words->passes,
                     words->max_cost,  words->max_tokens, words->max_time, words->fail_on,
                     words->budget};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_free(texts[i]);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RawOptions, words_clear)

/* Every value is read as a file name, which GLib passes through whatever the locale. */
#define FLAG(name, letter, target)                 \
    {                                              \
        name, letter, 0, G_OPTION_ARG_NONE, target \
    }
#define VALUE(name, letter, target)                    \
    {                                                  \
        name, letter, 0, G_OPTION_ARG_FILENAME, target \
    }
#define LIST(name, letter, target)                           \
    {                                                        \
        name, letter, 0, G_OPTION_ARG_FILENAME_ARRAY, target \
    }

static bool fail_unknown(const char *word, const GOptionEntry *entries, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (; entries->long_name; entries++) {
        g_strv_builder_add(builder, entries->long_name);
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    const char *nearest = text_nearest(name + strspn(name, "-"), (const char *const *)names);
    return nearest ? fail(error, "unknown option %s; did you mean --%s?", name, nearest)
                   : fail(error, "unknown option %s; `bugs --help` lists them", name);
}

static bool take_command(Options *options, const char *word, RawOptions *words)
{
    bool dashed = g_str_has_prefix(word, "--");
    const char *name = dashed ? word + strlen("--") : word;
    int command = text_choice(name, COMMAND_NAMES);
    if (command < 0 || !g_str_equal(name, COMMAND_NAMES[command]) ||
        (dashed && !command_is_later((Command)command))) {
        return false;
    }
    options->command = (Command)command;
    words->dashed_command = dashed;
    return true;
}

/* GLib leaves unknown options in place, and "--" too when a dash follows it. Those after
 * `look` are its verb's own. */
static bool take_arguments(Options *options, char **rest, const GOptionEntry *entries,
                           GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    bool literal = false;
    for (char **word = rest; *word; word++) {
        if (!literal && g_str_equal(*word, "--")) {
            literal = true;
        } else if (!literal && options->command != COMMAND_LOOK && (*word)[0] == '-' &&
                   (*word)[1]) {
            return fail_unknown(*word, entries, error);
        } else {
            g_strv_builder_add(builder, *word);
        }
    }
    options->arguments = g_strv_builder_end(builder);
    return true;
}

/* Spells out two usual forms that GLib does not know: "-j4", and "--color" with no value. */
static GStrv spell_out(char **argv)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (; *argv; argv++) {
        if (g_str_has_prefix(*argv, "-j") && g_ascii_isdigit((*argv)[2])) {
            g_strv_builder_add_many(builder, "-j", *argv + 2, NULL);
        } else if (g_str_equal(*argv, "--color") &&
                   (!argv[1] || text_choice(argv[1], COLORS) < 0)) {
            g_strv_builder_add(builder, "--color=always");
        } else {
            g_strv_builder_add(builder, *argv);
        }
    }
    return g_strv_builder_end(builder);
}

static bool read_words(char **argv, Options *options, RawOptions *words, GError **error)
{
    const GOptionEntry entries[] = {
        FLAG("help", 'h', &options->help),
        FLAG("version", 0, &options->version),
        FLAG("rank-only", 0, &options->rank_only),
        VALUE("directory", 'C', &words->directory),
        VALUE("format", 0, &words->format),
        LIST("output", 'o', &options->outputs),
        VALUE("color", 0, &words->color),
        FLAG("quiet", 'q', &options->quiet),
        FLAG("verbose", 'v', &options->verbose),
        VALUE("top", 0, &words->top),
        VALUE("budget", 0, &words->budget),
        LIST("function", 0, &options->functions),
        VALUE("ledger", 0, &options->ledger),
        FLAG("no-ledger", 0, &options->no_ledger),
        FLAG("stale", 0, &options->stale),
        VALUE("shard", 0, &words->shard),
        VALUE("jobs", 'j', &words->workers),
        VALUE("config", 0, &options->config),
        VALUE("compile-commands", 0, &options->compile_commands),
        FLAG("no-clang", 0, &options->no_clang),
        FLAG("no-history", 0, &options->no_history),
        VALUE("cache-dir", 0, &options->cache_dir),
        FLAG("no-cache", 0, &words->no_cache),
        VALUE("focus", 0, &options->focus),
        VALUE("like", 0, &options->like),
        VALUE("prompt", 0, &options->prompt),
        VALUE("model", 0, &options->model),
        VALUE("verifier-model", 0, &options->verifier_model),
        VALUE("base-url", 0, &options->base_url),
        VALUE("command", 0, &options->model_command),
        VALUE("hunters", 0, &words->hunters),
        VALUE("passes", 0, &words->passes),
        VALUE("max-cost", 0, &words->max_cost),
        VALUE("max-tokens", 0, &words->max_tokens),
        VALUE("max-time", 0, &words->max_time),
        FLAG("dry-run", 0, &options->dry_run),
        FLAG("prove", 0, &options->prove),
        VALUE("fail-on", 0, &words->fail_on),
        FLAG("strict", 0, &options->strict),
        VALUE("base", 0, &options->base),
        FLAG("staged", 0, &options->staged),
        VALUE("transcript", 0, &options->transcript),
        VALUE("reason", 0, &options->reason),
        FLAG("prune", 0, &options->prune),
        LIST("scope", 0, &options->scopes),
        VALUE("verifier-briefs", 0, &options->verifier_briefs),
        VALUE("finding", 0, &options->finding),
        LIST("verdicts", 0, &options->verdicts),
        {NULL},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, false);
    g_option_context_set_ignore_unknown_options(context, true);
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) rest = spell_out(argv);
    if (!g_option_context_parse_strv(context, &rest, error)) {
        return false;
    }
    bool has_command = rest[1] && take_command(options, rest[1], words);
    return take_arguments(options, rest + 1 + has_command, entries, error);
}

static bool read_choice(const char *name, const char *word, const char *const *choices, int *out,
                        GError **error)
{
    int choice = word ? text_choice(word, choices) : *out;
    if (word && choice < 0) {
        g_autofree char *advice = text_suggest(word, choices);
        return fail(error, "%s cannot be \"%s\"; %s", name, word, advice);
    }
    *out = choice;
    return true;
}

static bool read_count(const char *name, const char *word, unsigned most, unsigned *out,
                       GError **error)
{
    guint64 value = *out;
    if (word && !g_ascii_string_to_unsigned(word, 10, 1, most, &value, NULL)) {
        return fail(error, "%s cannot be \"%s\"; give a whole number from 1 to %u", name, word,
                    most);
    }
    *out = (unsigned)value;
    return true;
}

static bool read_cap(const char *name, const char *word, double least, double *out, GError **error)
{
    char *end = NULL;
    *out = word ? g_ascii_strtod(word, &end) : 0;
    if (word && (*end || !isfinite(*out) || *out <= 0 || *out < least || *out > 1e12)) {
        return fail(error, "%s cannot be \"%s\"; give a plain number above zero", name, word);
    }
    return true;
}

static bool read_top(const char *word, unsigned *out, GError **error)
{
    *out = word && g_ascii_strcasecmp(word, "all") == 0 ? TOP_ALL : DEFAULT_TOP;
    return *out == TOP_ALL || read_count("--top", word, G_MAXINT32, out, NULL) ||
           fail(error, "--top cannot be \"%s\"; give a number of files, or \"all\"", word);
}

static bool read_budget(const char *word, gint64 *out, GError **error)
{
    return !word || budget_parse(word, out) ||
           fail(error, "--budget cannot be \"%s\"; " BUDGET_ADVICE, word);
}

static bool read_shard(const char *word, Options *options, GError **error)
{
    g_auto(GStrv) parts = word ? g_strsplit(word, "/", 2) : NULL;
    return !word ||
           (parts[0] && parts[1] && read_count("", parts[1], 10000, &options->shard_count, NULL) &&
            read_count("", parts[0], options->shard_count, &options->shard, NULL)) ||
           fail(error, "--shard cannot be \"%s\"; give I/N with I from 1 to N, such as 2/4", word);
}

static bool read_appearance(const RawOptions *words, Options *options, GError **error)
{
    int format = FORMAT_TEXT;
    int color = 0;
    if (!read_choice("--format", words->format, FORMAT_NAMES, &format, error) ||
        !read_choice("--color", words->color, COLORS, &color, error)) {
        return false;
    }
    const char *no_color = g_getenv("NO_COLOR");
    options->format = (Format)format;
    options->color =
        color == 1 || (color == 0 && isatty(STDOUT_FILENO) && !(no_color && *no_color) &&
                       g_strcmp0(g_getenv("TERM"), "dumb") != 0);
    return true;
}

static bool read_values(const RawOptions *words, Options *options, GError **error)
{
    options->top_given = words->top != NULL;
    return read_appearance(words, options, error) && read_top(words->top, &options->top, error) &&
           read_budget(words->budget, &options->budget, error) &&
           read_shard(words->shard, options, error) &&
           read_count("-j", words->workers, MAX_WORKERS, &options->workers, error) &&
           read_count("--hunters", words->hunters, MAX_HUNTERS, &options->hunters, error) &&
           read_count("--passes", words->passes, MAX_PASSES, &options->passes, error) &&
           read_cap("--max-cost", words->max_cost, 0, &options->max_cost, error) &&
           read_cap("--max-tokens", words->max_tokens, 1, &options->max_tokens, error) &&
           read_cap("--max-time", words->max_time, 0, &options->max_time, error) &&
           read_choice("--fail-on", words->fail_on, FAIL_ON_NAMES, &options->fail_on, error);
}

static bool check_ledger(const Options *options, bool selects, GError **error)
{
    Command command = options->command;
    if (options->ledger && (command == COMMAND_REPORT || command == COMMAND_BASELINE ||
                            command == COMMAND_LOOK || command == COMMAND_INIT)) {
        return fail(error, "`bugs %s` uses no ledger; leave --ledger out", COMMAND_NAMES[command]);
    }
    if (options->ledger &&
        (!*options->ledger || g_str_equal(options->ledger, "-") || options->no_ledger)) {
        return fail(error, "--ledger needs a file's name, and excludes --no-ledger");
    }
    return selects || !options->stale ||
           fail(error, "--stale chooses code for `bugs audit`, `brief` and `triage`, and never "
                       "narrows a change; leave the option out");
}

/* An option that was ignored would let a script believe in a check that never ran. */
static bool check_command(const Options *options, GError **error)
{
    bool rechecks = options->command == COMMAND_RECHECK;
    const struct {
        bool given;
        Command command;
        const char *name;
    } owned[] = {
        {options->rank_only, COMMAND_AUDIT, "--rank-only"},
        {options->base != NULL, COMMAND_GATE, "--base"},
        {options->staged, COMMAND_GATE, "--staged"},
        {options->transcript != NULL, COMMAND_LOOK, "--transcript"},
        {options->reason != NULL, COMMAND_BASELINE, "--reason"},
        {options->prune, COMMAND_BASELINE, "--prune"},
        {options->scopes != NULL, COMMAND_TRIAGE, "--scope"},
        {options->verifier_briefs && !rechecks, COMMAND_TRIAGE, "--verifier-briefs"},
        {options->verdicts && !rechecks, COMMAND_TRIAGE, "--verdicts"},
        {options->finding != NULL, COMMAND_REPORT, "--finding"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(owned); i++) {
        bool gate_briefs = owned[i].command == COMMAND_GATE && options->command == COMMAND_BRIEF;
        if (owned[i].given && owned[i].command != options->command && !gate_briefs) {
            return fail(error, "%s belongs to `bugs %s`; run that, or leave the option out",
                        owned[i].name, COMMAND_NAMES[owned[i].command]);
        }
    }
    bool selects = !options->base && !options->staged &&
                   (options->command == COMMAND_AUDIT || options->command == COMMAND_BRIEF ||
                    options->command == COMMAND_TRIAGE);
    bool stray_budget = options->budget && options->command != COMMAND_INIT;
    if (!selects && (stray_budget || options->functions)) {
        return fail(error,
                    "%s chooses code for `bugs audit`, `brief` and `triage`, and never narrows a "
                    "change; leave the option out",
                    stray_budget ? "--budget" : "--function");
    }
    if (!check_ledger(options, selects, error)) {
        return false;
    }
    return !(options->base && options->staged) ||
           fail(error, "--base and --staged exclude each other; give one");
}

static void settle_cache(Options *options, bool no_cache)
{
    g_autofree char *named = g_steal_pointer(&options->cache_dir);
    g_autofree char *usual = g_build_filename(g_get_user_cache_dir(), "bugs", NULL);
    options->cache_chosen = named || g_getenv("XDG_CACHE_HOME");
    options->cache_dir = no_cache ? NULL : g_canonicalize_filename(named ? named : usual, NULL);
}

Options *options_parse(char **argv, GError **error)
{
    g_autoptr(Options) options = g_new0(Options, 1);
    options->passes = 1;
    options->fail_on = FAIL_UNSET;
    g_auto(RawOptions) words = {0};
    if (!read_words(argv, options, &words, error) || !read_values(&words, options, error)) {
        return NULL;
    }
    if (words.directory && chdir(words.directory) != 0) {
        fail(error, "cannot enter %s: %s; give -C a folder", words.directory, g_strerror(errno));
        return NULL;
    }
    if (!words.dashed_command) {
        later_command_yield(options);
    }
    if (!check_command(options, error)) {
        return NULL;
    }
    settle_cache(options, words.no_cache);
    options->outputs = options->outputs ? options->outputs : g_new0(char *, 1);
    return g_steal_pointer(&options);
}

void options_free(Options *options)
{
    char *texts[] = {
        options->config,     options->compile_commands, options->cache_dir, options->focus,
        options->like,       options->prompt,           options->model,     options->verifier_model,
        options->base_url,   options->model_command,    options->base,      options->reason,
        options->transcript, options->verifier_briefs};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_free(texts[i]);
    }
    g_free(options->finding);
    g_free(options->ledger);
    g_strfreev(options->arguments);
    g_strfreev(options->outputs);
    g_strfreev(options->functions);
    g_strfreev(options->scopes);
    g_strfreev(options->verdicts);
    g_free(options);
}
