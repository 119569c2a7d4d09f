// Loads the library that its argument names, uses it on several threads and closes it, again and again.
#include <dlfcn.h>
#include <oneapi/dnnl/dnnl.h>
#include <pthread.h>

enum { side = 96, callers = 3 };

// Returns null if the product is right.
static void *multiply(void *path) {
    void *library = dlopen(path, RTLD_NOW);
    if (!library) return path;
    float a[side * side], c[side * side];
    for (int i = 0; i < side * side; ++i) a[i] = 2, c[i] = 0;
    ((__typeof__(&dnnl_sgemm))dlsym(library, "dnnl_sgemm"))('N', 'N', side, side, side, 1, a, side, a, side, 0, c,
                                                            side);
    return dlclose(library) == 0 && c[side * side - 1] == 4 * side ? NULL : path;
}

int main(int argc, char **argv) {
    int failures = argc != 2;
    for (int round = 0; round < 20 && !failures; ++round) {
        pthread_t threads[callers];
        for (int i = 0; i < callers; ++i) failures += pthread_create(&threads[i], NULL, multiply, argv[1]) != 0;
        for (int i = 0; i < callers; ++i) {
            void *failure = NULL;
            pthread_join(threads[i], &failure), failures += failure != NULL;
        }
        if (round >= 10) failures += multiply(argv[1]) != NULL;
    }
    return failures;
}
