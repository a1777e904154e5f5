#include "csv/marks.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <random>

#include "records/input.h"

namespace lochan::csv {
namespace {

TEST(Marks, EveryInstructionSetFindsWhatAPlainSearchFinds) {
    constexpr std::array<char, 4> kWanted = {',', '"', '\n', '\xA7'};
    constexpr std::string_view kBytes = ",\"\n\xA7 abcdefgh0123\xFF\x80";
    std::mt19937 random(1);
    const int64_t supported = hwy::SupportedTargets();
    for (int64_t left = supported; left != 0; left &= left - 1) {
        const int64_t target = left & -left;
        // With the lesser sets, for a target that this build leaves out.
        hwy::SetSupportedTargetsForTest(left);
        for (size_t size = 0; size < 300; ++size) {
            std::string padded(size + records::kBlockPadding, '\0');
            for (char& byte : padded) byte = kBytes[random() % kBytes.size()];
            const std::string_view text(padded.data(), size);
            const Marks marks(text, kWanted);
            for (size_t from = 0; from <= size; ++from) {
                const size_t found = std::min(text.find_first_of({kWanted.data(), kWanted.size()}, from), size);
                ASSERT_EQ(marks.next(from), found) << hwy::TargetName(target) << ", " << size << " bytes";
                Marks::Cursor cursor(marks, from);
                ASSERT_EQ(cursor.take(), found);
                if (found < size) ASSERT_EQ(cursor.take(), marks.next(found + 1));
            }
        }
    }
    hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace lochan::csv
