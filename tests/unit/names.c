/* The rules for slot names and file paths. */
#include "common/names.h"
#include "tests/support/support.h"

#include <string.h>

static const char *name_fault(const char *name)
{
    return saveslot_name_fault(name, strlen(name));
}

static const char *path_fault(const char *path)
{
    return saveslot_path_fault(path, strlen(path));
}

static const char *const good_names[] = {"a",      "Slot 1", " padded ", "...",    ".hidden",
                                         "a#b=c?", "セーブ", "🎮",        "e\u0301"};

TEST_EACH(ordinary_names_are_valid_names_and_paths, good_names)
{
    ck_assert_pstr_eq(name_fault(good_names[row]), NULL);
    ck_assert_pstr_eq(path_fault(textf("world/%s", good_names[row])), NULL);
}

static const char *const bad_names[] = {
    "",
    ".",
    "..",
    "a\tb",
    "a\n",
    "\x7f",
    "\xc2\x85", /* a C1 control */
    "\xff",
    "\xc3",             /* cut short */
    "\xc0\xaf",         /* an overlong slash */
    "\xed\xa0\x80",     /* a surrogate */
    "\xf4\x90\x80\x80", /* past U+10FFFF */
};

TEST_EACH(a_bad_name_is_refused_alone_and_anywhere_in_a_path, bad_names)
{
    ck_assert_ptr_nonnull(name_fault(bad_names[row]));
    ck_assert_ptr_nonnull(path_fault(textf("%s/b", bad_names[row])));
    ck_assert_ptr_nonnull(path_fault(textf("a/%s/b", bad_names[row])));
    ck_assert_ptr_nonnull(path_fault(textf("a/%s", bad_names[row])));
}

TEST(a_name_has_no_slash_and_a_path_no_backslash)
{
    ck_assert_ptr_nonnull(name_fault("a/b"));
    ck_assert_ptr_null(name_fault("a\\b"));
    ck_assert_ptr_nonnull(path_fault("a\\b"));
}

TEST(a_nul_is_not_the_end_of_a_name)
{
    ck_assert_ptr_nonnull(saveslot_name_fault("a\0b", 3));
    ck_assert(!saveslot_is_text("a\0b", 3));
    ck_assert(saveslot_is_text("a\nb", 3));
}

TEST(limits_count_bytes)
{
    ck_assert_ptr_null(name_fault(text_repeat("é", 64)));
    ck_assert_ptr_nonnull(name_fault(textf("%sa", text_repeat("é", 64))));
    ck_assert_ptr_null(path_fault(textf("%sab", text_repeat("a/", 255))));
    ck_assert_ptr_nonnull(path_fault(textf("%sabc", text_repeat("a/", 255))));
    ck_assert_ptr_nonnull(path_fault(textf("a/%s", text_repeat("b", 129))));
}
