#include "src/cli/later_commands.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/text.h"
#include "src/cli/commands.h"
#include "src/project/progress.h"
#include "src/project/scope.h"
#include "src/project/user_settings.h"

#define CLIENT_WAIT_MS 5000

bool command_is_later(Command command)
{
    return command > COMMAND_LOOK;
}

static bool is_scope(const char *name, const char *root, const char *config_file)
{
    g_autoptr(Config) config = config_load(&(Snapshot){root}, config_file, NULL);
    return g_file_test(name, G_FILE_TEST_EXISTS) || (config && config_scope(config, name));
}

static bool has_ledger(const Options *options, const char *root)
{
    g_autofree char *path = NULL;
    return user_settings_ledger(options, root, &path, NULL) && path;
}

/* The next byte of a socket or a pipe on stdin, else 0. It stays there, since it may be meant for
 * the shell loop that started us. */
static char peek_at_input(void)
{
    char next = 0;
    int copy[2];
    if (recv(STDIN_FILENO, &next, 1, MSG_PEEK | MSG_DONTWAIT) == 1 || pipe(copy) != 0) {
        return next;
    }
    bool copied =
        tee(STDIN_FILENO, copy[1], 1, SPLICE_F_NONBLOCK) == 1 && read(copy[0], &next, 1) == 1;
    close(copy[0]);
    close(copy[1]);
    return copied ? next : '\0';
}

/* A client of the protocol speaks first, in JSON. */
static bool client_is_speaking(void)
{
    struct pollfd input = {STDIN_FILENO, POLLIN};
    return !isatty(STDIN_FILENO) && poll(&input, 1, CLIENT_WAIT_MS) > 0 && peek_at_input() == '{';
}

static bool command_is_meant(const Options *options, const char *root)
{
    const char *first = options->arguments[0];
    switch (options->command) {
    case COMMAND_RECHECK:
        return (first && g_str_has_suffix(first, ".json")) || has_ledger(options, root);
    case COMMAND_STATUS:
    case COMMAND_MERGE:
        return has_ledger(options, root);
    case COMMAND_MCP:
        return client_is_speaking();
    default:
        return false;
    }
}

void later_command_yield(Options *options)
{
    if (!command_is_later(options->command) || options->help || options->version) {
        return;
    }
    const char *name = COMMAND_NAMES[options->command];
    g_autofree char *root = scope_find_root(NO_WORDS, NULL, NULL);
    if (!root || !is_scope(name, root, options->config) || command_is_meant(options, root)) {
        return;
    }
    progress_warn("\"%s\" is a path or a scope here, so that is audited; for the command, run "
                  "`bugs --%s`",
                  name, name);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, name);
    g_strv_builder_addv(words, (const char **)options->arguments);
    g_strfreev(options->arguments);
    options->arguments = g_strv_builder_end(words);
    options->command = COMMAND_AUDIT;
}
