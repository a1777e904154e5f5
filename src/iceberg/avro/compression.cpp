#include "iceberg/avro/compression.h"

#define ZLIB_CONST
#include <snappy.h>
#include <zlib.h>
#include <zstd.h>

#include <memory>

#include "base/error.h"
#include "iceberg/avro/schema.h"

namespace lochan::iceberg::avro {
namespace {

constexpr int kRawWindow = -MAX_WBITS;
constexpr int kGzipWindow = 16 + MAX_WBITS;
constexpr size_t kMaxBlockBytes = size_t{1} << 30U;

[[noreturn]] void damaged() { throw Malformed("its compressed data is damaged"); }

void grow(std::string& out, size_t input_size) {
    if (out.size() >= kMaxBlockBytes) throw Malformed("a block unpacks to more than 1 GiB");
    out.resize(std::min(kMaxBlockBytes, std::max(2 * out.size(), 4 * input_size + 1024)));
}

std::string inflate_all(std::string_view bytes, int window) {
    z_stream stream{.next_in = reinterpret_cast<const Bytef*>(bytes.data()),
                    .avail_in = static_cast<uInt>(bytes.size())};
    ensure(inflateInit2(&stream, window) == Z_OK, "zlib starts");
    const std::unique_ptr<z_stream, int (*)(z_stream*)> end(&stream, inflateEnd);
    std::string out;
    for (int status = Z_OK; status != Z_STREAM_END;) {
        if (stream.total_out == out.size()) grow(out, bytes.size());
        stream.next_out = reinterpret_cast<Bytef*>(out.data()) + stream.total_out;
        stream.avail_out = static_cast<uInt>(out.size() - stream.total_out);
        status = inflate(&stream, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END) damaged();
    }
    out.resize(stream.total_out);
    return out;
}

/// The block ends in the big-endian CRC-32 of what it holds.
std::string unsnappy(std::string_view bytes) {
    constexpr size_t kChecksumBytes = 4;
    if (bytes.size() < kChecksumBytes) damaged();
    const std::string_view block = bytes.substr(0, bytes.size() - kChecksumBytes);
    std::string out;
    if (!snappy::IsValidCompressedBuffer(block.data(), block.size()) ||
        !snappy::Uncompress(block.data(), block.size(), &out))
        damaged();
    uint32_t checksum = 0;
    for (const char byte : bytes.substr(block.size())) checksum = checksum << 8U | static_cast<uint8_t>(byte);
    if (checksum != crc32_z(0, reinterpret_cast<const Bytef*>(out.data()), out.size())) damaged();
    return out;
}

std::string unzstd(std::string_view bytes) {
    const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    ZSTD_inBuffer input{bytes.data(), bytes.size(), 0};
    std::string out;
    size_t filled = 0;
    for (size_t wanted = 1; wanted != 0 || input.pos < input.size;) {
        if (filled == out.size()) grow(out, bytes.size());
        ZSTD_outBuffer output{out.data(), out.size(), filled};
        wanted = ZSTD_decompressStream(context.get(), &output, &input);
        filled = output.pos;
        if (ZSTD_isError(wanted) != 0 || (wanted != 0 && input.pos == input.size && filled < out.size())) damaged();
    }
    out.resize(filled);
    return out;
}

}  // namespace

std::string decompress(std::string_view codec, std::string_view bytes) {
    if (codec == "null") return std::string(bytes);
    if (codec == "deflate") return inflate_all(bytes, kRawWindow);
    if (codec == "snappy") return unsnappy(bytes);
    if (codec == "zstandard") return unzstd(bytes);
    throw Malformed(fmt("its codec, {}, is none of deflate, snappy and zstandard", repair_utf8(codec)));
}

std::string deflate_block(std::string_view bytes) {
    constexpr int kMemoryLevel = 8;
    z_stream stream{.next_in = reinterpret_cast<const Bytef*>(bytes.data()),
                    .avail_in = static_cast<uInt>(bytes.size())};
    ensure(deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, kRawWindow, kMemoryLevel, Z_DEFAULT_STRATEGY) == Z_OK,
           "zlib starts");
    const std::unique_ptr<z_stream, int (*)(z_stream*)> end(&stream, deflateEnd);
    std::string out(deflateBound(&stream, bytes.size()), '\0');
    stream.next_out = reinterpret_cast<Bytef*>(out.data());
    stream.avail_out = static_cast<uInt>(out.size());
    ensure(deflate(&stream, Z_FINISH) == Z_STREAM_END, "a block deflates within its bound");
    out.resize(stream.total_out);
    return out;
}

bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1F\x8B"); }

std::string gunzip(std::string_view bytes) { return inflate_all(bytes, kGzipWindow); }

}  // namespace lochan::iceberg::avro
