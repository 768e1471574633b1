#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"

static bool fail_errno(GError **error, const char *verb, const char *name)
{
    int code = errno;
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(code), "cannot %s %s: %s", verb, name,
                g_strerror(code));
    return false;
}

static GBytes *fail_too_large(GError **error, const char *name, size_t limit)
{
    g_autofree char *size = g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS);
    fail(error, "%s is larger than the limit of %s", name, size);
    return NULL;
}

GBytes *file_read_descriptor(int descriptor, const char *name, size_t limit, GError **error)
{
    g_autoptr(GString) data = g_string_new(NULL);
    char chunk[1 << 16];
    ssize_t count = 0;
    while ((count = TEMP_FAILURE_RETRY(read(descriptor, chunk, sizeof chunk))) > 0) {
        if (data->len + count > limit) {
            return fail_too_large(error, name, limit);
        }
        g_string_append_len(data, chunk, count);
    }
    if (count < 0) {
        fail_errno(error, "read", name);
        return NULL;
    }
    return g_string_free_to_bytes(g_steal_pointer(&data));
}

static GBytes *read_path(const char *path, bool regular_only, size_t limit, GError **error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | (regular_only ? O_NONBLOCK : 0));
    if (descriptor < 0) {
        fail_errno(error, "read", path);
        return NULL;
    }
    struct stat status;
    GBytes *bytes = NULL;
    if (fstat(descriptor, &status) != 0) {
        fail_errno(error, "read", path);
    } else if (regular_only && !S_ISREG(status.st_mode)) {
        fail(error, "%s is not a regular file", path);
    } else if ((size_t)status.st_size > limit) {
        fail_too_large(error, path, limit);
    } else {
        bytes = file_read_descriptor(descriptor, path, limit, error);
    }
    close(descriptor);
    return bytes;
}

GBytes *file_read(const char *path, size_t limit, GError **error)
{
    return read_path(path, true, limit, error);
}

static char *take_as_text(GBytes *bytes, const char *name, GError **error)
{
    if (!bytes) {
        return NULL;
    }
    char *text = text_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), NULL);
    g_bytes_unref(bytes);
    if (!text) {
        fail(error, "%s is not text; save it as UTF-8", name);
    }
    return text;
}

char *file_read_text(const char *path, size_t limit, GError **error)
{
    return take_as_text(file_read(path, limit, error), path, error);
}

char *file_read_argument(const char *path, size_t limit, GError **error)
{
    if (g_str_equal(path, "-")) {
        const char *name = "standard input";
        return take_as_text(file_read_descriptor(STDIN_FILENO, name, limit, error), name, error);
    }
    return take_as_text(read_path(path, false, limit, error), path, error);
}

static bool is_special(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

static bool write_in_place(const char *path, const char *data, size_t length, GError **error)
{
    FILE *stream = fopen(path, "we");
    if (!stream) {
        return fail_errno(error, "write", path);
    }
    bool written = fwrite(data, 1, length, stream) == length;
    return (fclose(stream) == 0 && written) || fail_errno(error, "write", path);
}

bool file_write(const char *path, const char *data, size_t length, GError **error)
{
    if (is_special(path)) {
        return write_in_place(path, data, length, error);
    }
    GFileSetContentsFlags flags =
        G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING;
    if (!g_file_set_contents_full(path, data, (gssize)length, flags, 0666, error)) {
        g_prefix_error(error, "cannot write %s: ", path);
        return false;
    }
    return true;
}

bool file_check_writable(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        return fail(error, "cannot write %s: it is a folder; name a file", path);
    }
    if (is_special(path)) {
        return access(path, W_OK) == 0 || fail_errno(error, "write", path);
    }
    g_autofree char *probe = g_strconcat(path, ".XXXXXX", NULL);
    int descriptor = g_mkstemp(probe);
    if (descriptor < 0) {
        return fail(error, "cannot write %s: %s; name a file in a folder that you can write to",
                    path, g_strerror(errno));
    }
    close(descriptor);
    unlink(probe);
    return true;
}
