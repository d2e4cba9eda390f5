"""JPEG, which for photographs and shaded scenes is both smaller and faster to write than PNG."""

from io import BytesIO

from PIL.Image import Image

QUALITY = 90
# Restart markers this many blocks apart make the regions that two pictures share encode to the
# same bytes, which Parquet's compression stores once. That halves a shard and changes no pixel.
RESTART_BLOCKS = 4


def encode_jpeg(image: Image, subsampling: str = "4:4:4") -> bytes:
    """By default without chroma subsampling, which would blur thin marks and small print."""
    buffer = BytesIO()
    image.save(
        buffer,
        "JPEG",
        quality=QUALITY,
        subsampling=subsampling,
        restart_marker_blocks=RESTART_BLOCKS,
    )
    return buffer.getvalue()
