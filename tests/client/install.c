/* The installed library, as a game's build finds it. */
#include "tests/client/steps.h"

/* What the library was instrumented with, a game must link too. */
#ifdef __SANITIZE_ADDRESS__
#define RUNTIME "-fsanitize=address,undefined"
#elif defined COVERAGE
#define RUNTIME "--coverage"
#else
#define RUNTIME ""
#endif

TEST(a_game_builds_against_the_installed_library)
{
    const char *root = temp_folder(), *prefix = textf("%s/opt/games", root);
    expect_exit(run("make", "install", textf("DESTDIR=%s", root), "PREFIX=/opt/games"), 0);
    assert_has(expect_exit(run(textf("%s/bin/saveslot", prefix), "--version"), 0).out.data,
               SAVESLOT_VERSION);

    const char *builds[] = {
        "cc -std=c99 $GAME $(pkg-config --cflags --libs saveslot)",
        "c++ -x c++ $GAME $(pkg-config --cflags --libs saveslot)",
        "cc $GAME $(pkg-config --cflags --libs-only-L saveslot) -l:libsaveslot.a "
        "$(pkg-config --libs $(pkg-config --print-requires-private saveslot))",
    };
    for (size_t i = 0; i < COUNT(builds); i++) {
        const char *script =
            textf("%s -o %s/game && %s/game %s", builds[i], root, root, shared_server()->url);
        struct outcome game = run_command(
                .argv = {"sh", "-c", script},
                .env = {
                    "GAME=tests/client/fixtures/game.c -Wall -Wextra -Wpedantic -Werror " RUNTIME,
                    textf("PKG_CONFIG_PATH=%s/lib/pkgconfig", prefix),
                    textf("PKG_CONFIG_SYSROOT_DIR=%s", root),
                    textf("LD_LIBRARY_PATH=%s/lib", prefix)});
        ck_assert_str_eq(expect_exit(game, 0).out.data, "level 3\n");
    }
}

TEST(the_library_exports_its_headers_and_nothing_else)
{
    const char *headers = run("sh", "-c", "cat client-c/include/*.h").out.data;
    char *symbols =
        expect_exit(run("nm", "-Dj", "--defined-only", built("libsaveslot.so")), 0).out.data;
    assert_has(symbols, "saveslot_open\n");
    for (char *symbol; *(symbol = strsep(&symbols, "\n"));)
        require(strstr(headers, textf("%s(", symbol)), "%s is exported", symbol);
}

TEST(it_can_be_closed_and_unloaded_while_a_name_lookup_hangs)
{
    const char *folder = temp_folder();
    const char *script = textf("cc -Iclient-c/include -rdynamic " RUNTIME
                               " tests/client/fixtures/unload.c -o %s/unload"
                               " && no_proxy='*' %s/unload %s %s/store",
                               folder, folder, built("libsaveslot.so"), folder);
    assert_has(expect_exit(run("sh", "-c", script), 0).out.data, "closed in");
}
