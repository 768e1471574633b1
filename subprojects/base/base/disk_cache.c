#include "base/disk_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "base/hash.h"

/* A folder for each first digit of a key. */
#define BUCKETS 16

/* An entry's time of modification tells when it was last used, to within this. */
#define USE_SECONDS 3600

struct DiskCache {
    char *folder;
    char *version;
    size_t bucket_limit;
    unsigned grown; /* a bit for each bucket */
};

DiskCache *disk_cache_new(const char *folder, const char *version, size_t size_limit)
{
    if (!folder) {
        return NULL;
    }
    DiskCache *cache = g_new(DiskCache, 1);
    *cache = (DiskCache){g_strdup(folder), g_strdup(version), size_limit / BUCKETS};
    return cache;
}

char *disk_cache_key(const DiskCache *cache, const char *label, const void *data, size_t length)
{
    if (!cache) {
        return NULL;
    }
    struct iovec parts[] = {{cache->version, strlen(cache->version) + 1},
                            {(char *)label, strlen(label) + 1},
                            {(void *)data, length}};
    return hash_sha256_parts(parts, G_N_ELEMENTS(parts));
}

static char *entry_path(const DiskCache *cache, const char *key)
{
    return g_strdup_printf("%s/%c/%s", cache->folder, key[0], key + 1);
}

/* An entry is this and then its value. With the key in it, a misplaced entry is a miss too. */
static uint64_t seal_of(const char *key, const void *value, size_t size)
{
    return hash_fast(key, strlen(key)) ^ hash_fast(value, size);
}

static GBytes *read_entry(const DiskCache *cache, int descriptor, const char *key)
{
    struct stat status;
    uint64_t seal = 0;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode) ||
        (size_t)status.st_size < sizeof seal || (size_t)status.st_size > cache->bucket_limit) {
        return NULL;
    }
    size_t size = status.st_size - sizeof seal;
    g_autofree char *value = g_malloc(size);
    struct iovec parts[] = {{&seal, sizeof seal}, {value, size}};
    if (readv(descriptor, parts, 2) != status.st_size || seal != seal_of(key, value, size)) {
        return NULL;
    }
    if (time(NULL) - status.st_mtime > USE_SECONDS) {
        futimens(descriptor, NULL);
    }
    return g_bytes_new_take(g_steal_pointer(&value), size);
}

GBytes *disk_cache_get(const DiskCache *cache, const char *key)
{
    g_autofree char *path = cache ? entry_path(cache, key) : NULL;
    int descriptor = path ? open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC) : -1;
    if (descriptor < 0) {
        return NULL;
    }
    GBytes *value = read_entry(cache, descriptor, key);
    close(descriptor);
    return value;
}

static int create_entry(const char *path)
{
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    int descriptor = open(path, flags, 0600);
    if (descriptor < 0 && errno == EEXIST && unlink(path) == 0) {
        descriptor = open(path, flags, 0600);
    }
    if (descriptor >= 0 || errno != ENOENT) {
        return descriptor;
    }
    g_autofree char *bucket = g_path_get_dirname(path);
    return g_mkdir_with_parents(bucket, 0700) == 0 ? open(path, flags, 0600) : -1;
}

/* Closes `descriptor`. Returns 0, or an errno. */
static int write_entry(int descriptor, const char *key, const void *data, size_t size)
{
    uint64_t seal = seal_of(key, data, size);
    struct iovec parts[] = {{&seal, sizeof seal}, {(void *)data, size}};
    ssize_t written = writev(descriptor, parts, 2);
    int failure = 0;
    if (written != (ssize_t)(sizeof seal + size)) {
        failure = written < 0 ? errno : ENOSPC;
    }
    return close(descriptor) == 0 ? failure : errno;
}

/* Written in place, with no fsync. Of runs that race each has a file of its own, and what is read
 * half written, or torn by a power cut, the seal rejects. */
bool disk_cache_put(DiskCache *cache, const char *key, GBytes *value, GError **error)
{
    size_t size = 0;
    const void *data = g_bytes_get_data(value, &size);
    if (!cache || size + sizeof(uint64_t) > cache->bucket_limit) {
        return true;
    }
    g_autofree char *path = entry_path(cache, key);
    int descriptor = create_entry(path);
    if (descriptor < 0 && errno == EEXIST) {
        return true; /* another run is writing it */
    }
    int failure = descriptor < 0 ? errno : write_entry(descriptor, key, data, size);
    if (failure) {
        unlink(path);
        return fail(error, "cannot write in %s: %s", cache->folder, g_strerror(failure));
    }
    g_atomic_int_or(&cache->grown, 1U << g_ascii_xdigit_value(key[0]));
    return true;
}

void disk_cache_remove(DiskCache *cache, const char *key)
{
    if (cache) {
        g_autofree char *path = entry_path(cache, key);
        unlink(path);
    }
}

typedef struct {
    char *path;
    size_t size;
    time_t used;
} CacheFile;

static void cache_file_clear(void *file)
{
    g_free(((CacheFile *)file)->path);
}

static int latest_first(const void *a, const void *b)
{
    time_t first = ((const CacheFile *)a)->used;
    time_t second = ((const CacheFile *)b)->used;
    return (first < second) - (first > second);
}

/* Only names that we could have written, in case the folder is shared with something else. */
static GArray *list_entries(const char *folder, size_t digits)
{
    GArray *entries = g_array_new(false, false, sizeof(CacheFile));
    g_array_set_clear_func(entries, cache_file_clear);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        bool is_ours = strspn(name, "0123456789abcdef") == digits && !name[digits];
        struct stat status;
        if (is_ours && lstat(path, &status) == 0) {
            size_t size = MAX(status.st_size, status.st_blocks * 512);
            CacheFile entry = {g_steal_pointer(&path), size, status.st_mtime};
            g_array_append_val(entries, entry);
        }
    }
    return entries;
}

static void trim_folder(const char *folder, size_t digits, size_t limit)
{
    g_autoptr(GArray) entries = list_entries(folder, digits);
    g_array_sort(entries, latest_first);
    size_t total = 0;
    for (unsigned i = 0; i < entries->len; i++) {
        const CacheFile *entry = &g_array_index(entries, CacheFile, i);
        total += entry->size;
        if (total > limit) {
            unlink(entry->path);
        }
    }
}

static void trim_buckets(const DiskCache *cache, unsigned buckets)
{
    for (unsigned bucket = 0; bucket < BUCKETS; bucket++) {
        if (buckets & 1U << bucket) {
            g_autofree char *folder = g_strdup_printf("%s/%x", cache->folder, bucket);
            trim_folder(folder, HASH_SHA256_DIGITS - 1, cache->bucket_limit);
        }
    }
}

void disk_cache_trim(DiskCache *cache)
{
    if (!cache) {
        return;
    }
    g_atomic_int_set(&cache->grown, 0);
    trim_buckets(cache, G_MAXUINT);
    /* Release 0.1.0 kept entries outside the buckets, where nothing reads them. */
    trim_folder(cache->folder, HASH_SHA256_DIGITS, 0);
}

void disk_cache_free(DiskCache *cache)
{
    if (!cache) {
        return;
    }
    trim_buckets(cache, cache->grown);
    g_free(cache->version);
    g_free(cache->folder);
    g_free(cache);
}
