"""A pydicom plugin for lossless and 12-bit JPEG. The usual plugin for them is under the GPL; imagecodecs is not."""

from pydicom import uid
from pydicom.pixels import get_decoder
from pydicom.pixels.decoders.base import DecodeRunner

NAME = "counterlens"
OURS = (uid.JPEGExtended12Bit, uid.JPEGLossless, uid.JPEGLosslessSV1, uid.JPEGLSLossless, uid.JPEGLSNearLossless)
SYNTAXES = (*OURS, uid.JPEGBaseline8Bit, uid.JPEG2000Lossless, uid.JPEG2000)
DECODER_DEPENDENCIES = dict.fromkeys(OURS, ("imagecodecs",))


def register() -> None:
    for syntax in OURS:
        get_decoder(syntax).add_plugin(NAME, (__name__, decode.__name__))


def is_available(syntax: str) -> bool:
    return syntax in OURS


def decode(frame: bytes, runner: DecodeRunner) -> bytes:
    import imagecodecs

    if runner.transfer_syntax in uid.JPEGLSTransferSyntaxes:
        samples = imagecodecs.jpegls_decode(frame)
    elif runner.samples_per_pixel == 3:  # pydicom converts the colours, so the decoder must not.
        samples = imagecodecs.jpeg8_decode(frame, colorspace="RGB", outcolorspace="RGB")
    else:
        samples = imagecodecs.jpeg8_decode(frame)
    if runner.samples_per_pixel == 3:
        runner.set_option("planar_configuration", int(samples.shape[-1] != 3))
    runner.set_option("bits_allocated", 8 * samples.itemsize)
    return samples.tobytes()
