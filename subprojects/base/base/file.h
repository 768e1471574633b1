/* Reading with a bound, and writing without leaving half a file. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define MIB ((size_t)1 << 20)

/* All that `descriptor` gives. More than `limit` bytes is an error that names `name`. */
GBytes *file_read_descriptor(int descriptor, const char *name, size_t limit, GError **error);

/* A regular file's bytes. A FIFO or a device is an error, and never blocks. */
GBytes *file_read(const char *path, size_t limit, GError **error);

/* A regular file, through text_decode(). */
char *file_read_text(const char *path, size_t limit, GError **error);

/* Like file_read_text(), for a name that the user typed: pipes are fine, and "-" is stdin. */
char *file_read_argument(const char *path, size_t limit, GError **error);

/* Replaces `path` atomically. An existing device or pipe is written in place. */
bool file_write(const char *path, const char *data, size_t length, GError **error);

/* Whether file_write() can be expected to work. Changes nothing. */
bool file_check_writable(const char *path, GError **error);
