import sqlite3
from contextlib import closing
from io import BytesIO

import pytest
import torch
from PIL import Image, PngImagePlugin

from tests.trainers.models.bagel.support import TINY
from tests.trainers.support import TINY_ANOLE, as_dataset, logged, make_trainer, tiles, toy_row
from zebra_cot.errors import InputError
from zebra_cot.io.images import encode_png
from zebra_cot.trainers.data.image_cache import ImageCache
from zebra_cot.trainers.data.stored_images import content_digest, open_decoded, open_lazily


@pytest.mark.parametrize("model", [TINY_ANOLE, TINY], ids=["anole", "bagel"])
def test_pictures_are_encoded_once_and_no_loss_changes(tmp_path, monkeypatch, model):
    rows, decoded = as_dataset(map(toy_row, (1, 2))), []
    finish = PngImagePlugin.PngImageFile.load_end
    monkeypatch.setattr(
        PngImagePlugin.PngImageFile, "load_end", lambda image: decoded.append(finish(image))
    )

    def run(**settings):
        settings |= {"image_cache_dir": str(tmp_path), "overwrite_output_dir": True}
        trainer = make_trainer(tmp_path, model, rows, **settings)
        encoded = []
        encoder = trainer.reasoner.autoencoder.encoder
        encoder.register_forward_pre_hook(lambda _, given: encoded.extend(given[0]))
        decoded.clear()
        trainer.train()
        return logged(trainer), len(encoded)

    # Of five pictures, three are drawings. Each of the two steps is a pass over them all.
    pictures = 5 if model == TINY_ANOLE else 3
    losses, count = run(image_cache_gb=0)
    assert count == 2 * pictures
    assert not list(tmp_path.glob("*.sqlite"))
    assert run() == (losses, pictures)
    assert run() == (losses, 0)
    assert bool(decoded) == (model == TINY)  # whose ViT reads pixels
    assert run(image_size=16, max_steps=1)[1] == pictures


class Encoder(torch.nn.Linear):
    """Makes 4 kB of a picture's first pixel and its own bias."""

    def __init__(self):
        super().__init__(1, 1)
        self.requires_grad_(False)

    def count_misses(self, cache, levels):
        pictures, misses = [(Image.new("L", (1, 1), level), ()) for level in levels], []

        def encode(indices):
            misses.extend(indices)
            return [(levels[index] + self.bias).expand(1000) for index in indices]

        found = torch.stack(cache.fetch(self, pictures, encode, torch.float32))
        assert torch.equal(found, (torch.tensor(levels) + self.bias)[:, None].expand(-1, 1000))
        return len(misses)


def test_other_weights_have_other_entries(tmp_path):
    cache, encoder = ImageCache(tmp_path, 1), Encoder()
    assert [encoder.count_misses(cache, [1, 2, 1]) for _ in range(2)] == [2, 0]
    encoder.load_state_dict(Encoder().state_dict())
    assert encoder.count_misses(cache, [1, 2]) == 2


def test_a_full_cache_drops_other_encoders_entries_and_then_keeps_what_it_has(tmp_path, caplog):
    for encoder in (Encoder(), Encoder()):
        cache = ImageCache(tmp_path, 1e-4)
        assert encoder.count_misses(cache, range(50)) == 50
        assert 25 <= encoder.count_misses(cache, range(50)) <= 32
        assert cache.path.stat().st_size < 110_000
    assert caplog.text.count("raise image_cache_gb") == 2


def test_damage_costs_only_time(tmp_path, caplog):
    cache, encoder = ImageCache(tmp_path, 1), Encoder()
    encoder.count_misses(cache, [1, 2])
    with closing(sqlite3.connect(cache.path)) as database, database:
        database.execute("UPDATE encodings SET data = zeroblob(4000) WHERE rowid = 1")
    assert [encoder.count_misses(cache, [1, 2]) for _ in range(2)] == [1, 0]
    cache.path.write_bytes(b"junk" * 100)
    assert [encoder.count_misses(cache, [1, 2]) for _ in range(2)] == [2, 2]
    assert caplog.text.count("Continuing without") == 1


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP"])
def test_a_lazy_picture_is_upright_and_what_is_made_of_it_has_its_own_digest(kind):
    exif, file = Image.Exif(), BytesIO()
    exif[Image.ExifTags.Base.Orientation] = 6
    tiles(0).crop((0, 0, 16, 8)).save(file, kind, exif=exif)
    image = open_lazily(file.getvalue())
    assert (image.size, image.tobytes()) == ((8, 16), open_decoded(file.getvalue()).tobytes())
    assert content_digest(image.rotate(180)) != content_digest(image)


def test_a_picture_that_is_cut_short_names_its_row(tmp_path):
    row = toy_row(0) | {"images": [{"bytes": encode_png(tiles(0))[:-40], "path": None}]}
    with pytest.raises(InputError, match="row toy-0: The image is damaged"):
        make_trainer(tmp_path, rows=as_dataset([row])).train()
