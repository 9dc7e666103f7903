/*
 * All that a test needs. Each test runs in a process of its own, from the top of the checkout.
 * Whatever these helpers return lives until the test ends and is never freed by the caller, and a
 * helper that can't do its job fails the test. Any thread, unless a header says otherwise.
 */
#ifndef SAVESLOT_TESTS_SUPPORT_H
#define SAVESLOT_TESTS_SUPPORT_H

#include "tests/support/data.h"
#include "tests/support/files.h"
#include "tests/support/http.h"
#include "tests/support/nginx.h"
#include "tests/support/process.h"
#include "tests/support/runner.h"
#include "tests/support/server.h"
#include "tests/support/sql.h"
#include "tests/support/wire.h"

#endif
