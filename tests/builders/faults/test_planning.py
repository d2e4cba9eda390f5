import re

import pytest
import yaml
from datasets import load_dataset

from tests.builders.faults.support import build_dice
from zebra_cot.builders import Recipe, build
from zebra_cot.builders.building.presets import preset_rows
from zebra_cot.builders.building.shard_jobs import MAX_SHARD_ROWS, plan_shards
from zebra_cot.builders.storage.folder import DatasetFolder
from zebra_cot.dataset_card.header import card_header
from zebra_cot.dataset_card.validation import validate
from zebra_cot.errors import InputError
from zebra_cot.manifest import ConfigEntry, Manifest, Shard
from zebra_cot.splits import split_sizes


def test_the_paper_preset_has_the_published_rows():
    rows = preset_rows("paper")
    assert (len(rows), sum(rows.values())) == (18, 182_384)
    assert (rows["visual_search"], rows["chess"], rows["geometry"]) == (30_000, 20_483, 1_058)


@pytest.mark.parametrize(
    ("total", "expected"),
    [("2%", 3_648), ("100 %", 182_384), (10**7, 10**7), ("10,000,000", 10**7), ("1e7", 10**7)],
)
def test_a_scaled_preset_keeps_the_proportions(total, expected):
    rows = preset_rows("paper", total)
    assert sum(rows.values()) == expected
    for config, published in preset_rows("paper").items():
        assert abs(rows[config] - published * expected / 182_384) < 1


def test_a_named_config_takes_its_share(tmp_path):
    recipe = Recipe(image_size=24, tasks="shortest_path", difficulties="easy")
    report = build("maze", tmp_path, preset="paper", total="0.1%", workers=1, recipe=recipe)
    assert report.configs["maze"].splits == {"train": 20, "validation": 20, "test": 20}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"preset": "papers"}, "Did you mean 'paper'"),
        ({"preset": "paper", "rows": 5}, "use --total, not --rows"),
        ({"total": "2%"}, "Add --preset paper"),
        *(
            ({"preset": "paper", "total": total}, "a share such as 2%")
            for total in ("0.02", "2,5%", "-1%", "inf", "nan%", "lots", "", 0)
        ),
        ({"preset": "paper", "configs": "dice"}, "Unknown config of the paper preset"),
        ({"rows": 10**12}, "at most 399,996,000 rows a split"),
        ({"scheduler": "inproc://unused", "workers": 2}, "--workers is for a build on this"),
        ({"scheduler": "inproc://unused", "source": "a.csv"}, "--source is for a build on this"),
    ],
)
def test_mistakes_are_refused_before_anything_is_written(dice, tmp_path, arguments, message):
    with pytest.raises(InputError, match=message):
        build(**{"configs": "maze", "out": tmp_path / "out", **arguments})
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("rows", [1, 25, 26, 100, 20_483, 1_644_881])
def test_shards_hold_every_row_once(rows):
    for split, size in split_sizes(rows).items():
        shards = [shard for shard in plan_shards(rows) if shard.split == split]
        assert [0, *(shard.stop for shard in shards)] == [*(shard.start for shard in shards), size]
        assert all(0 < shard.rows <= MAX_SHARD_ROWS for shard in shards)


def test_the_default_build_divides_evenly_between_two_workers():
    assert [shard.rows for shard in plan_shards(100)] == [50, 50, 20, 20]


def test_ten_million_rows_suit_the_hub():
    configs = {}
    for config, rows in preset_rows("paper", 10**7).items():
        shards = [Shard(s.file, s.split, s.rows, 1, "0") for s in plan_shards(rows)]
        configs[config] = ConfigEntry("generated", {}, {}, {}, {}, {"CC-BY-4.0": 1}, {}, shards)
    assert sum(len(entry.shards) for entry in configs.values()) < 5_000
    assert len(yaml.safe_dump(card_header(Manifest(configs)))) < 500_000


def test_a_split_of_many_shards_loads_in_order_and_alone(dice, tmp_path):
    build_dice(tmp_path, rows=2600)
    (tmp_path / "dice" / "train-notes.parquet").write_text("mine")
    ids = load_dataset(str(tmp_path), "dice", split="train")["id"]
    assert [int(name.rpartition("-")[2]) for name in ids] == [n // 3 for n in range(2600)]
    assert validate(tmp_path).passed

    # The card of version 0.1 is still right about a whole folder.
    card = tmp_path / "README.md"
    named = r"( +- dice/train-)\d{5}(-of-00011.parquet\n)(?:\1.*\n)+"
    card.write_text(re.sub(named, r"\1?????\2", card.read_text()))
    assert "?????" in card.read_text()
    assert validate(tmp_path).passed

    DatasetFolder(tmp_path).rewrite_card()
    (tmp_path / "dice" / "train-00004-of-00011.parquet").unlink()
    for streaming in (False, True):
        with pytest.raises(FileNotFoundError, match="train-00004"):
            load_dataset(str(tmp_path), "dice", streaming=streaming)


def test_a_folder_holds_no_more_shards_than_its_card_can_name(dice, tmp_path):
    with pytest.raises(InputError, match="the limit is 30,000"):
        build_dice(tmp_path / "out", rows=2 * 10**8)
    assert not (tmp_path / "out").exists()
