/* Each flood by itself. Only make test-overload has these. */
#include "tests/overload/floods.h"

TEST(saves_flow_with_no_flood)
{
    flood_test_run(&(struct flood_test){"No flood", SHORT_SECONDS, .floods = {NULL}});
}

TEST(saves_flow_past_idle_connections)
{
    flood_test_run(
        &(struct flood_test){"Idle connections", PAST_THE_TIMEOUT_SECONDS, .floods = {flood_idle}});
}

TEST(saves_flow_past_trickled_requests)
{
    flood_test_run(&(struct flood_test){"Trickled requests", PAST_THE_TIMEOUT_SECONDS,
                                        .floods = {flood_trickles}});
}

TEST(saves_flow_past_password_guesses)
{
    flood_test_run(
        &(struct flood_test){"Password guesses", SHORT_SECONDS, .floods = {flood_passwords}});
}

TEST(saves_flow_past_hoarded_bodies)
{
    flood_test_run(
        &(struct flood_test){"Hoarded bodies", SHORT_SECONDS, .floods = {flood_hoarded_bodies}});
}

TEST(saves_flow_past_unread_downloads)
{
    flood_test_run(&(struct flood_test){"Unread downloads", SHORT_SECONDS,
                                        .floods = {flood_unread_downloads}});
}

TEST(saves_flow_past_swelling_json)
{
    flood_test_run(
        &(struct flood_test){"Swelling JSON", SHORT_SECONDS, .floods = {flood_swelling_json}});
}

TEST(saves_flow_past_large_uploads)
{
    flood_test_run(
        &(struct flood_test){"Large uploads", SHORT_SECONDS, .floods = {flood_large_uploads}});
}
