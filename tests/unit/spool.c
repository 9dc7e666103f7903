/* Spools, and the zstd codec that reads and fills them. */
#include "server/base/spool.h"
#include "server/content/codec.h"
#include "tests/support/support.h"

#include <errno.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* The link puts this in fstatvfs's place, so every disk seems to have 6 MiB free. */
int cramped_fstatvfs(int file, struct statvfs *disk) __asm__("__wrap_fstatvfs");
int cramped_fstatvfs(int file, struct statvfs *disk)
{
    (void)file;
    *disk = (struct statvfs){.f_frsize = MIB, .f_blocks = 100, .f_bavail = 6};
    return 0;
}

static struct spool spool_of(struct bytes content)
{
    struct spool spool = {0};
    uint64_t seed = 1;
    for (size_t done = 0, size; done < content.size; done += size) {
        size = 1 + random_below(&seed, content.size - done);
        spool_append(&spool, content.data + done, size);
    }
    ck_assert_int_eq(spool.error, 0);
    return spool;
}

static void expect_holds(struct spool *spool, struct bytes content)
{
    struct buffer scratch = {0};
    ck_assert_uint_eq(spool->size, content.size);
    for (size_t done = 0, size; done < content.size; done += size) {
        const char *view = span_view(spool_span(spool), done, 100000, &scratch, &size);
        ck_assert(bytes_equal(bytes_copy(view, size), bytes_slice(content, done, size)));
    }
    buffer_free(&scratch);
}

static const size_t sizes[] = {1, MIB, MIB + 1, 5 * MIB};

TEST_EACH(a_spool_gives_back_its_bytes_from_little_memory_and_shows_no_file, sizes)
{
    const char *folder = temp_folder();
    ck_assert_int_eq(spool_use_directory(folder), 0);
    struct bytes content = random_bytes(1, sizes[row]);
    struct spool spool = spool_of(content);
    content.data[content.size - 1] = '!';
    spool_overwrite(&spool, content.size - 1, "!", 1);

    ck_assert_uint_le(spool.memory.capacity, 4 * MIB);
    ck_assert_int_eq(rmdir(folder), 0);
    expect_holds(&spool, content);
    spool_free(&spool);
}

TEST(a_spool_that_cannot_reach_its_disk_says_so)
{
    const char *folder = temp_folder();
    ck_assert_int_eq(spool_use_directory(folder), 0);
    ck_assert_int_eq(rmdir(folder), 0);
    struct spool spool = {0};
    spool_append(&spool, bytes_new(5 * MIB).data, 5 * MIB);
    ck_assert_int_ne(spool.error, 0);
    spool_free(&spool);
}

TEST(spools_that_hold_more_than_is_free_let_no_other_grow_until_they_go)
{
    ck_assert_int_eq(spool_use_directory(temp_folder()), 0);
    struct bytes content = bytes_new(4 * MIB);
    struct spool first = spool_of(content), second = spool_of(content), third = {0};
    spool_append(&third, content.data, content.size);
    ck_assert_int_eq(third.error, EAGAIN);
    spool_free(&third);
    spool_free(&second);
    third = spool_of(content);
    spool_free(&third);
    spool_free(&first);
}

TEST_EACH(frames_expand_up_to_the_limit_and_the_codec_then_works_again, sizes)
{
    ck_assert_int_eq(spool_use_directory(temp_folder()), 0);
    struct bytes content = random_text(1, sizes[row]);
    struct spool frames = spool_of(zstd_pack(content));
    struct spool refused = {0}, plain = {0};
    struct codec *codec = codec_create();
    ck_assert_int_eq(codec_expand(codec, spool_span(&frames), content.size - 1, &refused),
                     CODEC_TOO_LARGE);
    ck_assert_int_eq(codec_expand(codec, spool_span(&frames), content.size, &plain), CODEC_OK);
    expect_holds(&plain, content);
    codec_free(codec);
    spool_free(&frames);
    spool_free(&refused);
    spool_free(&plain);
}

TEST(no_flipped_bit_in_a_stored_frame_gives_wrong_bytes)
{
    struct codec *codec = codec_create();
    struct bytes piece = random_text(1, 600);
    size_t size;
    const char *packed = codec_pack(codec, piece.data, piece.size, &size);
    struct bytes frame = bytes_copy(packed, size);
    ck_assert(bytes_equal(zstd_unpack(frame), piece));
    for (size_t bit = 0; bit < frame.size * 8; bit++) {
        struct bytes flipped = bytes_copy(frame.data, frame.size);
        ((unsigned char *)flipped.data)[bit / 8] ^= (unsigned char)(1U << bit % 8);
        const char *plain = codec_unpack(codec, flipped.data, flipped.size, &size);
        require(!plain || bytes_equal(bytes_copy(plain, size), piece), "bit %zu", bit);
    }
    codec_free(codec);
}

TEST_EACH(joined_spools_read_as_one_and_an_emptied_one_takes_new_bytes, sizes)
{
    ck_assert_int_eq(spool_use_directory(temp_folder()), 0);
    struct bytes first = random_bytes(1, sizes[row]), second = random_bytes(2, MIB / 2);
    struct spool head = spool_of(first), tail = spool_of(random_bytes(3, sizes[row]));
    spool_empty(&tail);
    spool_append(&tail, second.data, second.size);
    spool_join(&head, &tail);
    expect_holds(&head, bytes_join(first, second));
    spool_free(&head);
    spool_free(&tail);
}
