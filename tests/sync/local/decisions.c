/* Every input of the decision function: against a table, and against the promises behind it. */
#include "client-c/src/rules/decide.h"
#include "tests/support/runner.h"

enum {
    CASES = LOCAL_COUNT * REMOTE_COUNT * STANDING_COUNT
};

struct situation {
    enum local local;
    enum remote remote;
    enum standing standing;
    enum action action;
};

static struct situation situation(int n)
{
    struct situation s = {.local = (enum local)(n / STANDING_COUNT / REMOTE_COUNT),
                          .remote = (enum remote)(n / STANDING_COUNT % REMOTE_COUNT),
                          .standing = (enum standing)(n % STANDING_COUNT)};
    s.action = saveslot_decide(s.local, s.remote, s.standing);
    return s;
}

TEST(every_case_has_its_stated_action)
{
    /* Keep, Ask, Download, delete (X), Resend, resend Over; for unasked, past, open and lost. */
    static const char *const wanted[LOCAL_COUNT][REMOTE_COUNT] = {
        /*                 absent  same    relink  child   earlier other   deleted */
        [LOCAL_NOTHING] = {"KKKK", "DDDD", "DDDD", "DDDD", "DDDD", "DDDD", "XXXX"},
        [LOCAL_UNSENT] = {"KKKK", "KKKK", "KKKK", "KKKK", "KKKK", "KKKK", "KKKK"},
        [LOCAL_SAVE] = {"AKKR", "KKKK", "DDDD", "DDDD", "ADKO", "ADKR", "AXKR"},
        [LOCAL_DELETED] = {"KKKK", "KKKK", "DDDD", "DDDD", "ADDO", "DDDD", "XXXX"},
    };
    for (int n = 0; n < CASES; n++) {
        struct situation s = situation(n);
        require("KADXRO"[s.action] == wanted[s.local][s.remote][s.standing], "case %d", n);
    }
}

TEST(a_save_gives_way_only_if_the_server_has_had_it)
{
    for (int n = 0; n < CASES; n++) {
        struct situation s = situation(n);
        if (s.action != ACTION_DOWNLOAD && s.action != ACTION_DELETE)
            continue;
        ck_assert(s.local != LOCAL_UNSENT && s.remote != REMOTE_ABSENT);
        ck_assert(s.local != LOCAL_SAVE || s.standing == STANDING_PAST ||
                  s.remote == REMOTE_CHILD || s.remote == REMOTE_RELINKED);
    }
}

TEST(a_head_is_written_over_only_if_our_save_had_replaced_it)
{
    for (int n = 0; n < CASES; n++) {
        struct situation s = situation(n);
        if (s.action == ACTION_RESEND_OVER)
            ck_assert(s.remote == REMOTE_EARLIER && s.standing == STANDING_LOST);
    }
}

TEST(the_server_is_asked_once_and_only_if_the_answer_matters)
{
    for (int n = 0; n < CASES; n++) {
        struct situation s = situation(n);
        enum action unasked = saveslot_decide(s.local, s.remote, STANDING_UNASKED);
        if (s.standing != STANDING_UNASKED)
            ck_assert(s.action != ACTION_ASK && (unasked == ACTION_ASK || unasked == s.action));
    }
}
