/* Each flood by itself. Only make test-overload has these. */
#include "tests/overload/floods.h"

TEST(saves_flow_with_no_flood)
{
    siege_run(&(struct siege){"No flood", SHORT_SECONDS, .floods = {NULL}});
}

TEST(saves_flow_past_idle_connections)
{
    siege_run(
        &(struct siege){"Idle connections", PAST_THE_TIMEOUT_SECONDS, .floods = {flood_idle}});
}

TEST(saves_flow_past_trickled_requests)
{
    siege_run(
        &(struct siege){"Trickled requests", PAST_THE_TIMEOUT_SECONDS, .floods = {flood_trickles}});
}

TEST(saves_flow_past_password_guesses)
{
    siege_run(&(struct siege){"Password guesses", SHORT_SECONDS, .floods = {flood_passwords}});
}

TEST(saves_flow_past_hoarded_bodies)
{
    siege_run(&(struct siege){"Hoarded bodies", SHORT_SECONDS, .floods = {flood_hoarded_bodies}});
}

TEST(saves_flow_past_unread_downloads)
{
    siege_run(
        &(struct siege){"Unread downloads", SHORT_SECONDS, .floods = {flood_unread_downloads}});
}

TEST(saves_flow_past_swelling_json)
{
    siege_run(&(struct siege){"Swelling JSON", SHORT_SECONDS, .floods = {flood_swelling_json}});
}

TEST(saves_flow_past_large_uploads)
{
    siege_run(&(struct siege){"Large uploads", SHORT_SECONDS, .floods = {flood_large_uploads}});
}
