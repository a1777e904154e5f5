#include "parquet/compression.h"

#include <snappy.h>
#include <zstd.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/error.h"

namespace lochan::parquet {
namespace {

/// Room for the result in a buffer that the thread keeps, so that pages cost no allocation.
char* room_for(size_t bytes) {
    thread_local std::string buffer;
    if (buffer.size() < bytes) buffer.resize(bytes);
    return buffer.data();
}

std::string_view snappy_compress(std::string_view bytes) {
    char* out = room_for(snappy::MaxCompressedLength(bytes.size()));
    size_t size = 0;
    snappy::RawCompress(bytes.data(), bytes.size(), out, &size);
    return {out, size};
}

std::string_view zstd_compress(std::string_view bytes) {
    thread_local const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    const size_t bound = ZSTD_compressBound(bytes.size());
    char* out = room_for(bound);
    const size_t size = ZSTD_compressCCtx(context.get(), out, bound, bytes.data(), bytes.size(), 1);
    ensure(ZSTD_isError(size) == 0, "zstd compresses into its own bound");
    return {out, size};
}

std::string_view gzip_compress(std::string_view bytes) {
    constexpr int kGzipWindow = MAX_WBITS + 16;
    z_stream stream{};
    deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindow, 8, Z_DEFAULT_STRATEGY);
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream.avail_in = bytes.size();
    stream.avail_out = deflateBound(&stream, bytes.size());
    char* out = room_for(stream.avail_out);
    stream.next_out = reinterpret_cast<Bytef*>(out);
    const int status = deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    ensure(status == Z_STREAM_END, "zlib compresses into its own bound");
    return {out, stream.total_out};
}

}  // namespace

Codec codec_named(std::string_view name) {
    const std::string lower = ascii_lower(name);
    if (lower == "snappy") return Codec::Snappy;
    if (lower == "zstd") return Codec::Zstd;
    if (lower == "gzip") return Codec::Gzip;
    if (lower == "uncompressed" || lower == "none") return Codec::Uncompressed;
    fail("CODEC_NOT_AVAILABLE.WITH_AVAILABLE_CODECS_SUGGESTION",
         "Lochan does not write Parquet with the codec {}. Use snappy, zstd, gzip or uncompressed.", name);
}

std::string_view compress(Codec codec, std::string_view bytes) {
    switch (codec) {
        case Codec::Snappy: return snappy_compress(bytes);
        case Codec::Zstd: return zstd_compress(bytes);
        case Codec::Gzip: return gzip_compress(bytes);
        default: return bytes;
    }
}

}  // namespace lochan::parquet
