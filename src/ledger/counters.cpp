#include "ledger/counters.h"

#include <bit>

#include "ledger/wording.h"

namespace lochan::ledger {
namespace {

using engine::Vector;
using Arguments = std::span<const Vector>;
using Sum = TotalCounter::Sum;

constexpr size_t kWordBits = 64;

ExprPtr volatile_kernel(engine::Kernel::Run run, Exprs arguments, TypeKind result) {
    return resolved::with_nullable(resolved::kernel(std::move(run), std::move(arguments), result, false), false);
}

ExprPtr observer(std::function<void(Arguments, size_t rows)> see, Exprs arguments) {
    const auto run = [see = std::move(see)](Arguments values, Vector& result, size_t rows) {
        see(values, rows);
        std::fill_n(result.data<bool>(), rows, true);
    };
    return volatile_kernel(run, std::move(arguments), TypeKind::Boolean);
}

int64_t count_nulls(const Vector& values, size_t rows) {
    const uint64_t* valid = values.validity();
    if (valid == nullptr) return 0;
    int64_t nulls = 0;
    for (size_t word = 0; word < rows / kWordBits; ++word) nulls += std::popcount(~valid[word]);
    for (size_t row = rows - rows % kWordBits; row < rows; ++row) nulls += values.is_null(row) ? 1 : 0;
    return nulls;
}

/// Adds the rows that `rows` lists, or the first `count` if that is null. BOOLEAN says only whether there is a value.
template <class T>
void add_up(const Vector& values, const uint16_t* rows, size_t count, Sum& sum) {
    using Wide =
        std::conditional_t<std::is_floating_point_v<T>, double, std::conditional_t<sizeof(T) <= 4, int64_t, Int128>>;
    const char* bytes = values.data<char>();
    Wide total = 0;
    int64_t present = 0;
    const auto take = [&](size_t row) {
        T value;
        std::memcpy(&value, bytes + row * sizeof(T), sizeof(T));
        ++present;
        if constexpr (std::is_same_v<T, Int128>) {
            sum.has_overflowed |= __builtin_add_overflow(total, value, &total);
        } else {
            total += value;
        }
    };
    if (rows == nullptr && values.validity() == nullptr) {
        for (size_t row = 0; row < count; ++row) take(row);
    } else {
        for (size_t i = 0; i < count; ++i) {
            const size_t row = rows != nullptr ? rows[i] : i;
            if (!values.is_null(row)) take(row);
        }
    }
    if constexpr (std::is_same_v<T, bool>) {
        sum.count = total;
    } else if constexpr (std::is_floating_point_v<T>) {
        sum = {.count = present, .inexact = total};
    } else {
        sum.count = present;
        sum.exact = total;
    }
}

Sum sum_of_rows(const Vector& values, const uint16_t* rows, size_t count) {
    const Type& type = values.type();
    const int digits = type.is(TypeKind::Decimal) ? type.precision() : 0;
    Sum sum;
    if (type.is(TypeKind::Boolean)) {
        add_up<bool>(values, rows, count, sum);
    } else if (type.is(TypeKind::Double)) {
        add_up<double>(values, rows, count, sum);
    } else if (type.is(TypeKind::Float)) {
        add_up<float>(values, rows, count, sum);
    } else if (digits > 18) {
        add_up<Int128>(values, rows, count, sum);
    } else if (digits > 9 || type.is(TypeKind::Long)) {
        add_up<int64_t>(values, rows, count, sum);
    } else if (digits > 4 || type.is(TypeKind::Int)) {
        add_up<int32_t>(values, rows, count, sum);
    } else if (digits > 0 || type.is(TypeKind::Short)) {
        add_up<int16_t>(values, rows, count, sum);
    } else {
        add_up<int8_t>(values, rows, count, sum);
    }
    return sum;
}

}  // namespace

void SeenRows::add(const Vector& numbers, size_t rows, bool* is_new) {
    const auto* data = numbers.data<uint64_t>();
    const bool has_nulls = count_nulls(numbers, rows) != 0;
    const auto is_null = [&](size_t row) { return has_nulls && numbers.is_null(row); };
    // At most twice the greatest number, and far quicker to find.
    uint64_t greatest = 0;
    if (has_nulls) {
        for (size_t row = 0; row < rows; ++row) greatest |= numbers.is_null(row) ? 0 : data[row];
    } else {
        greatest = std::reduce(data, data + rows, greatest, std::bit_or());
    }
    std::shared_lock lock(mutex_);
    if (greatest / kWordBits >= words_.size()) {
        lock.unlock();
        if (const std::unique_lock alone(mutex_); greatest / kWordBits >= words_.size()) {
            words_.resize(std::bit_ceil(greatest / kWordBits + 1));
        }
        lock.lock();
    }

    // Numbers mostly come in runs, or are known already, and either way need few atomic writes.
    uint64_t* const words = words_.data();
    for (size_t row = 0; row < rows;) {
        if (is_null(row)) {
            if (is_new != nullptr) is_new[row] = true;
            ++row;
            continue;
        }
        const uint64_t place = data[row] / kWordBits;
        const std::atomic_ref word(words[place]);
        uint64_t known = word.load(std::memory_order_relaxed);
        if ((known >> data[row] % kWordBits & 1) != 0) {
            if (is_new != nullptr) is_new[row] = false;
            ++row;
            continue;
        }
        uint64_t bits = 0;
        size_t end = row;
        for (; end < rows && data[end] / kWordBits == place && !is_null(end); ++end) {
            bits |= uint64_t{1} << data[end] % kWordBits;
        }
        known = word.fetch_or(bits, std::memory_order_relaxed);
        for (; is_new != nullptr && row < end; ++row) {
            const uint64_t bit = uint64_t{1} << data[row] % kWordBits;
            is_new[row] = (known & bit) == 0;
            known |= bit;
        }
        row = end;
    }
}

int64_t SeenRows::size() const {
    int64_t count = 0;
    for (const uint64_t word : words_) count += std::popcount(word);
    return count;
}

ExprPtr RowCounter::count() {
    return observer([this](Arguments, size_t rows) { rows_ += static_cast<int64_t>(rows); }, {});
}

ExprPtr RowCounter::number() {
    const auto run = [this](Arguments, Vector& result, size_t rows) {
        auto* numbers = result.data<int64_t>();
        std::iota(numbers, numbers + rows, rows_.fetch_add(static_cast<int64_t>(rows)));
    };
    return volatile_kernel(run, {}, TypeKind::Long);
}

ExprPtr FailureCounter::passes(const Exprs& conditions) { return tally(conditions, false); }

ExprPtr FailureCounter::observe(const ExprPtr& condition) { return tally({condition}, true); }

ExprPtr FailureCounter::tally(const Exprs& conditions, bool keeps_all) {
    counts_ = std::vector<std::atomic<int64_t>>(conditions.size() + 1);
    std::string pattern = "CAST(0 AS TINYINT)";
    for (size_t i = conditions.size(); i > 0; --i) {
        pattern = fmt("CASE WHEN ${} THEN {} ELSE CAST({} AS TINYINT) END", i - 1, pattern, i);
    }
    const auto run = [this, keeps_all](Arguments arguments, Vector& result, size_t rows) {
        const auto* failures = arguments[0].data<int8_t>();
        for (size_t i = 0; i < counts_.size(); ++i) {
            uint16_t count = 0;
            for (size_t row = 0; row < rows; ++row) count += failures[row] == static_cast<int8_t>(i) ? 1 : 0;
            counts_[i] += count;
        }
        bool* kept = result.data<bool>();
        for (size_t row = 0; row < rows; ++row) kept[row] = keeps_all || failures[row] == 0;
    };
    return volatile_kernel(run, {resolved::native(pattern, conditions, TypeKind::Byte)}, TypeKind::Boolean);
}

int64_t FailureCounter::rows() const {
    int64_t rows = 0;
    for (const std::atomic<int64_t>& count : counts_) rows += count;
    return rows;
}

ExprPtr MatchCounter::observe(const ExprPtr& left, const ExprPtr& right) {
    const auto see = [this](Arguments numbers, size_t count) {
        rows += static_cast<int64_t>(count);
        lefts.add(numbers[0], count);
        if (numbers.size() == 1) return;
        rights.add(numbers[1], count);
        right_alone += count_nulls(numbers[0], count);
        left_alone += count_nulls(numbers[1], count);
    };
    return observer(see, right ? Exprs{left, right} : Exprs{left});
}

ExprPtr GroupCounter::observe(const ExprPtr& size, const ExprPtr& in_first_set) {
    const auto see = [this](Arguments arguments, size_t count) {
        const std::span sizes(arguments[0].data<int64_t>(), count);
        rows += static_cast<int64_t>(count);
        members += std::reduce(sizes.begin(), sizes.end());
        groups += std::ssize(sizes) - std::ranges::count(sizes, 0);
    };
    return observer(see, {resolved::native("CASE WHEN $0 THEN $1 ELSE 0 END", {in_first_set, size}, TypeKind::Long)});
}

void TotalCounter::Sum::add(const Sum& other) {
    count += other.count;
    inexact += other.inexact;
    has_overflowed |= __builtin_add_overflow(exact, other.exact, &exact) || other.has_overflowed;
}

ExprPtr TotalCounter::observe(const ExprPtr& number, const Exprs& values) {
    Exprs arguments{number};
    for (const ExprPtr& value : values) {
        types_.push_back(value->type);
        arguments.push_back(value->type.is_numeric() ? value
                                                     : resolved::native("$0 IS NOT NULL", {value}, TypeKind::Boolean));
    }
    sums_.resize(values.size());
    return observer([this](Arguments given, size_t rows) { add(given, rows); }, std::move(arguments));
}

void TotalCounter::add(Arguments arguments, size_t rows) {
    std::array<bool, engine::kChunkRows> is_new;
    seen_.add(arguments[0], rows, is_new.data());
    const auto new_rows = static_cast<size_t>(std::count(is_new.begin(), is_new.begin() + rows, true));
    const std::array counts{new_rows, rows - new_rows};

    // A row without a number was padded by a join, or comes from another branch of a union: it is not counted.
    const bool is_mixed = (new_rows != 0 && new_rows != rows) || count_nulls(arguments[0], rows) != 0;
    std::array<std::array<uint16_t, engine::kChunkRows>, 2> lists;
    std::array<size_t, 2> listed{};
    for (size_t row = 0; is_mixed && row < rows; ++row) {
        const size_t kind = is_new[row] ? 0 : 1;
        if (!arguments[0].is_null(row)) lists[kind][listed[kind]++] = static_cast<uint16_t>(row);
    }

    std::vector<std::array<Sum, 2>> sums(sums_.size());
    for (size_t i = 0; i < sums.size(); ++i) {
        for (size_t kind = 0; kind < 2; ++kind) {
            sums[i][kind] = is_mixed ? sum_of_rows(arguments[i + 1], lists[kind].data(), listed[kind])
                                     : sum_of_rows(arguments[i + 1], nullptr, counts[kind]);
        }
    }
    const std::scoped_lock lock(mutex_);
    for (size_t i = 0; i < sums.size(); ++i) {
        for (size_t kind = 0; kind < 2; ++kind) sums_[i][kind].add(sums[i][kind]);
    }
}

Totals TotalCounter::totals(size_t value) const {
    const Sum& before = sums_[value][0];
    Sum after = before;
    after.add(sums_[value][1]);
    const Type& type = types_[value];
    const auto text = [&](const Sum& sum) -> std::string {
        if (!type.is_numeric() || after.has_overflowed || after.count == 0) return {};
        if (type.is_floating()) return total_text(static_cast<double>(sum.inexact));
        return total_text(sum.exact, type.is(TypeKind::Decimal) ? type.scale() : 0);
    };
    return {before.count, after.count, text(before), text(after)};
}

}  // namespace lochan::ledger
