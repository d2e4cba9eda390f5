"""Every reader of JSONL treats bad bytes, bad lines, compression and truncation alike."""

import json

import pyarrow as pa
import pytest

from tests.builders.refine.banks import item
from tests.builders.refine.sketch.test_contests import contest
from tests.builders.science.geometry.test_math_source import ENTRY
from tests.builders.visual_2d.visual_search.test_visual_cot import LINE
from tests.builders.visual_3d.robot_planning.test_robomind import annotation
from zebra_cot.builders.published.readers.local import JsonlReader
from zebra_cot.builders.refine.sketch.contests import read_problems
from zebra_cot.builders.refine.structure.bank_cells import read_cells
from zebra_cot.builders.science.geometry import math_files
from zebra_cot.builders.visual_2d.visual_search.visual_cot_files import read_annotations
from zebra_cot.builders.visual_3d.robot_planning.robomind_files import read_episodes
from zebra_cot.errors import InputError
from zebra_cot.eval_harness.benchmarks.files import jsonl_questions
from zebra_cot.io.jsonl import read_json, read_jsonl
from zebra_cot.io.rejects import Reject, UnusableError

READERS = {
    "import": (lambda path: JsonlReader(path.name, path).read(), {"Question": "?"}),
    "bank": (read_cells, item()),
    "contests": (lambda path: read_problems(path, [path]), contest()),
    "math": (lambda path: math_files.read_entries(path, path), ENTRY),
    "visual_cot": (read_annotations, LINE),
    "robomind": (read_episodes, annotation()),
}
BAD_LINES = {
    "not UTF-8": b'{"a": "caf\xe9"}',
    "not valid JSON": b"{oops}",
    "not a JSON object": b"[1]",
    "a key occurs twice": b'{"a": 1, "a": 2}',
    "nested deeper than the limit of 50": b'{"a":' * 51 + b"1" + b"}" * 51,
}


@pytest.fixture(params=READERS)
def read(request, tmp_path):
    """Reads two good records and then `tail`, and gives the outcomes."""
    reader, fields = READERS[request.param]

    def read(tail):
        line = json.dumps(fields).encode() + b"\r\n"
        (tmp_path / "a.jsonl").write_bytes(b"\xef\xbb\xbf" + line + b"\r\n" + line + tail)
        return list(reader(tmp_path / "a.jsonl"))

    return read


def test_a_bad_line_costs_only_itself(read):
    first, second, *rejects = read(b"\n".join(BAD_LINES.values()))
    assert not any(isinstance(kept, Reject) for kept in (first, second))
    expected = [(f"a.jsonl:{number}", reason) for number, reason in enumerate(BAD_LINES, 4)]
    assert [(reject.where, reject.reason) for reject in rejects] == expected


@pytest.mark.parametrize("tail", [b'{"a": "b', b'{"a": {"b": 1}', b'{"a": "\xc3', b"\0" * 9])
def test_a_truncated_file_is_refused(read, tail):
    with pytest.raises(InputError, match=r"cut off or broken at a\.jsonl:4|partly downloaded"):
        read(tail)


@pytest.mark.parametrize("reason", BAD_LINES)
def test_a_benchmark_or_a_file_of_one_record_names_the_same_fault(tmp_path, reason):
    (path := tmp_path / "a.json").write_bytes(BAD_LINES[reason] + b"\n")
    with pytest.raises(UnusableError, match=reason):
        read_json(path)
    with pytest.raises(InputError, match=rf"a\.json:1: {reason}"):
        list(jsonl_questions(path, []))


@pytest.mark.parametrize("name", ["a.jsonl.gz", "a.json.zst"])
@pytest.mark.parametrize("text", ['{"a": 1}\n{"a": 2}\n', '[{"a": 1}, {"a": 2}]'])
def test_compressed_files_are_unpacked(tmp_path, name, text):
    with pa.output_stream(tmp_path / name) as file:
        file.write(text.encode())
    assert [entry.fields["a"] for entry in read_jsonl(tmp_path / name)] == [1, 2]
