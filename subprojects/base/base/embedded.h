/* Data files compiled into the program by scripts/embed.py. */
#pragma once

/* A table of these is sorted by name and ends with a NULL name. */
typedef struct {
    const char *name;
    const char *text;
} EmbeddedFile;

/* The text of `name`. Asking for a file that was not embedded is a programming error. */
const char *embedded_text(const EmbeddedFile *table, const char *name);
