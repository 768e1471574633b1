/* The commands that release 0.1.0 lacked. It took their names for scopes, so that `bugs init`
 * audited a folder called init, and a script that says so must not start to pass unaudited. */
#pragma once

#include "src/project/settings.h"

bool command_is_later(Command command);

/* If the command's name is also a scope here, and nothing else tells that the command is meant,
 * makes `options` an audit of that scope and warns. Call it after -C has been obeyed. */
void later_command_yield(Options *options);
