/* Stands in for libFuzzer: gives a target each file that is named. */
#include <glib.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        g_autofree char *data = NULL;
        size_t size = 0;
        g_assert_true(g_file_get_contents(argv[i], &data, &size, NULL));
        /* A copy of the exact size, so that a read past the end is seen. */
        g_autofree uint8_t *exact = g_memdup2(data, MAX(size, 1));
        LLVMFuzzerTestOneInput(exact, size);
        g_print("ok %s\n", argv[i]);
    }
    return 0;
}
