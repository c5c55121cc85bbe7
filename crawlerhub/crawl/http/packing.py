"""Tells whether a compressed body stops early, which Scrapy's decompression passes over."""

import sys
import zlib

import brotli

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def stops_early(body: bytes, encoding: bytes, limit: int) -> bool:
    """A body that is corrupt, or unpacks to `limit` bytes, is left for Scrapy to refuse."""
    limit = limit or sys.maxsize
    try:
        match encoding.lower():
            case b"gzip" | b"x-gzip" | b"deflate":
                wrapped = body.startswith((b"\x1f\x8b", b"\x78"))
                flate = zlib.decompressobj(zlib.MAX_WBITS | 32 if wrapped else -zlib.MAX_WBITS)
                size, whole = len(flate.decompress(body, limit)), flate.eof
            case b"br":
                br = brotli.Decompressor()
                size, whole = len(br.process(body, output_buffer_limit=limit)), br.is_finished()
            case b"zstd":
                frame = zstd.ZstdDecompressor()
                size, whole = len(frame.decompress(body, limit)), frame.eof
            case _:
                return False
    except (zlib.error, brotli.error, zstd.ZstdError):
        return False
    return bool(body) and not whole and size < limit
