import hashlib
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq

from tests.support import plain_row
from zebra_cot.builders.storage import FolderUpdate
from zebra_cot.dataset_card.card import write_card
from zebra_cot.manifest import Manifest

TRAIN = "maze/train-00000-of-00001.parquet"


def write(folder, config="maze", rows=3, origin="generated", settings=(), test=1, **changes):
    with FolderUpdate(folder, origin, dict(settings), overwrite=True) as update:
        for number in range(rows + test):
            row = plain_row(f"{config}-{number}", config, **changes)
            update.add(row, "train" if number < rows else "test")
    return folder


def card(folder):
    return (folder / "README.md").read_text(encoding="utf-8")


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def rewrite_shard(folder, change):
    """Replace the maze's training shard, with a checksum and a card that vouch for it."""
    path = folder / TRAIN
    pq.write_table(change(pq.read_table(path)), path)
    manifest, data = Manifest.read(folder), path.read_bytes()
    shards = manifest.configs["maze"].shards
    shards[0] = replace(shards[0], size=len(data), sha256=hashlib.sha256(data).hexdigest())
    manifest.write(folder)
    write_card(folder, manifest)


def rewrite_row(folder, number, change):
    def changed(table):
        rows = table.to_pylist()
        change(rows[number])
        return pa.Table.from_pylist(rows, table.schema)

    rewrite_shard(folder, changed)
