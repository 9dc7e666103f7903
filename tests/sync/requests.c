/* How updates gather into requests, and how old they count as. */
#include "client-c/src/rules/progress.h"
#include "tests/sync/local/kit.h"

static void apply_all(const struct progress_request *request, double values[2], int64_t *count)
{
    for (const struct update *item = request->items; item < request->items + request->count;
         item++) {
        double *value = &values[*item->name - 'a'];
        *value = saveslot_update_operate(item, value);
        *count += item->times;
    }
}

TEST(requests_have_the_effect_of_their_updates_and_number_each_once)
{
    static struct progress_request request;
    for (uint64_t round = 1; round <= 50; round++) {
        uint64_t seed = round;
        double wanted[2] = {0}, got[2] = {0};
        int64_t count = 0;
        request = (struct progress_request){.first = 1};
        struct update update = {.part = "", .times = 1};
        for (int i = 0; i < 15000; i++) {
            if (random_below(&seed, round * round) == 0)
                update.kind = (enum update_kind)random_below(&seed, UPDATE_MIN + 1);
            update.name = random_below(&seed, 2) ? "a" : "b";
            update.value = ((double)random_below(&seed, 4000) - (round % 2 ? 0 : 40)) / 8;
            update.made.monotonic_ms += 16;
            double *value = &wanted[*update.name - 'a'];
            *value = saveslot_update_operate(&update, value);
            while (!saveslot_request_add(&request, &update)) {
                apply_all(&request, got, &count);
                require(count == request.last && count - request.first < MAX_REQUEST_UPDATES,
                        "round %d misnumbered a request", (int)round);
                saveslot_request_advance(&request);
            }
        }
        apply_all(&request, got, &count);
        require(got[0] == wanted[0] && got[1] == wanted[1] && count == 15000, "round %d differs",
                (int)round);
    }
}

TEST(a_stream_takes_little_room_and_an_outlier_stays_apart)
{
    static struct progress_request request = {.first = 1, .earlier_items = 1000};
    for (int i = 0; i < 5000; i++) {
        struct update frame = {UPDATE_ADD, "seconds", "", i == 99 ? 3600 : 0.016 + i * 1e-6,
                               .times = 1};
        ck_assert(saveslot_request_add(&request, &frame));
    }
    ck_assert(request.count == 2 && request.items[1].value == 3600);
}

TEST(an_age_trusts_the_wall_clock_only_across_openings)
{
    struct moment made = {.wall_ms = 5000, .monotonic_ms = 100, .opening = 1};
    ck_assert_int_eq(saveslot_age_ms(made, (struct moment){9000, 130, 1}), 30);
    ck_assert_int_eq(saveslot_age_ms(made, (struct moment){9000, 10, 2}), 4000);
    /* The store has moved to a machine that has been on for longer. */
    ck_assert_int_eq(saveslot_age_ms(made, (struct moment){9000, 7200000, 2}), 4000);
    ck_assert_int_eq(saveslot_age_ms(made, (struct moment){0, 130, 2}), 30);
    ck_assert_int_eq(saveslot_age_ms(made, (struct moment){0, 10, 2}), 0);
}
