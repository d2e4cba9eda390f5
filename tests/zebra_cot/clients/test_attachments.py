from io import BytesIO
from random import Random

from PIL import Image

from zebra_cot.clients.attachments import ImageLimits, attach
from zebra_cot.io.images import decode_image

ROOMY = ImageLimits(10**6, 10**7)


def saved(image, kind="PNG", **options):
    buffer = BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def noise(side):
    return saved(Image.frombytes("RGB", (side, side), Random(0).randbytes(3 * side * side)))


def test_ordinary_pictures_go_byte_for_byte():
    photo = saved(Image.new("RGB", (9, 9)), "JPEG")
    text, *sent = attach(["Look.", photo, noise(9)], ROOMY)
    assert text == "Look."
    assert [(p.data, p.media_type) for p in sent] == [
        (photo, "image/jpeg"),
        (noise(9), "image/png"),
    ]


def test_a_service_sees_what_a_local_model_would():
    turned = Image.Exif()
    turned[0x0112] = 6
    originals = [
        saved(Image.new("RGBA", (4, 2))),
        saved(Image.new("RGB", (2, 4), "white"), "JPEG", exif=turned),
        saved(Image.new("RGB", (4, 2), "white"), "TIFF"),
    ]
    for sent in attach(originals, ROOMY):
        image = decode_image(sent.data)
        assert (sent.media_type, sent.resized, image.size) == ("image/png", False, (4, 2))
        assert image.getpixel((0, 0)) == (255, 255, 255)


def test_only_what_breaks_a_limit_is_reduced():
    for limits in (ImageLimits(20_000, 10**6), ImageLimits(10**6, 40_000)):
        small, large = attach([noise(60), noise(300)], limits)
        assert (small.resized, large.resized) == (False, True)
        assert len(large.base64) <= limits.picture_bytes
        assert len(small.base64 + large.base64) <= limits.request_bytes


def test_the_longest_side_may_depend_on_the_number_of_pictures():
    limits = ImageLimits(10**6, 10**7, side=40, many_images=2, side_if_many=20)
    sides = [decode_image(attach([noise(50)] * n, limits)[0].data).width for n in (2, 3)]
    assert sides == [40, 20]
