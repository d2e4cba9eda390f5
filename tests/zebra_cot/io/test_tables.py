import pyarrow as pa
import pytest

from zebra_cot.errors import InputError
from zebra_cot.io.rejects import Reject
from zebra_cot.io.tables import Column, read_table
from zebra_cot.io.text import content_suffix

COLUMNS = [Column("id"), Column("full name", ["who"], required=True), Column("age")]
CLEAN = "id,full name,age\n1,Åsa,30\n2,Bo,41\n"
ROWS = [{"id": "1", "full name": "Åsa", "age": "30"}, {"id": "2", "full name": "Bo", "age": "41"}]


def asked(entry):
    return {column.name: entry.fields[column.name] for column in COLUMNS}


@pytest.fixture
def read(tmp_path):
    def read(text, name="table.csv", **options):
        with pa.output_stream(tmp_path / name) as file:
            file.write(text if isinstance(text, bytes) else text.encode())
        rows = read_table(tmp_path / name, COLUMNS, **options)
        return [row if isinstance(row, Reject) else asked(row) for row in rows]

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", " , ")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\n\n", "\n,,\n", ",,\n")),
        "People, by age\nsep=;\n\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("id,full name", "ID,Full_Name"),
        CLEAN.replace("2,", "id,full name,age\n2,"),
        'age,note,who,id\n30,"a,\nb",Åsa,1\n"41", "c, d","Bo","2"',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, text):
    assert read(text) == ROWS


@pytest.mark.parametrize("name", ["t.csv.zst", "t.csv.gz", "t.CSV.bz2"])
def test_compressed_tables_are_unpacked(read, tmp_path, name):
    assert read(CLEAN, name) == ROWS
    assert content_suffix(tmp_path / name) == ".csv"


def test_an_archive_of_several_frames_is_read_to_its_end(tmp_path):
    # As pzstd writes them, each after a frame to be skipped.
    skipped = b"\x50\x2a\x4d\x18\x04\0\0\0" + bytes(4)
    frames = [pa.compress(line.encode(), "zstd", asbytes=True) for line in CLEAN.splitlines(True)]
    (tmp_path / "t.csv.zst").write_bytes(b"".join(skipped + frame for frame in frames))
    assert [row.fields for row in read_table(tmp_path / "t.csv.zst", COLUMNS)] == ROWS


def test_a_download_that_was_cut_short_is_refused(tmp_path):
    (tmp_path / "t.csv.zst").write_bytes(pa.compress(CLEAN.encode(), "zstd", asbytes=True)[:-4])
    with pytest.raises(InputError, match="fetch the file again"):
        list(read_table(tmp_path / "t.csv.zst", COLUMNS))


def test_without_a_header_the_columns_are_in_order(read):
    text = "People\n1;Åsa;30;more\n2;Bo;41\n"
    assert read(text, is_data=lambda cells: len(cells) > 2 and cells[0].isdigit()) == ROWS


def test_missing_cells_and_columns_are_empty(read):
    assert read("who,age\nBo\n") == [{"id": "", "full name": "Bo", "age": ""}]


def test_a_bad_row_is_rejected_by_its_line(read):
    first, second, *rows = read("Title\n" + CLEAN.replace("1,", '8,Li,Wu,9\n9,"A"b,3\n1,'))
    assert (first.where, first.reason) == ("table.csv:3", "has more cells than the header")
    assert (second.where, second.reason) == ("table.csv:4", "has a stray quote")
    assert rows == ROWS


def test_invalid_bytes_reject_a_row_only_in_a_column_that_is_read(read):
    kept, reject = read("who,town\nBo,Malmö\nÅsa,Lund\n".encode("cp1252"))
    assert (kept["full name"], reject.where, reject.reason) == ("Bo", "table.csv:3", "not UTF-8")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "No header"),
        ("id,who\n1", "cut off"),
        ("id,age\n1,30\n", "lacks the column 'full name'.* names full name"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        ("\n" * 50 + CLEAN, "first 50 lines"),
        ("who,Full Name\na,b\n", "'who' and 'Full Name' could each be"),
        (CLEAN.replace("Åsa", '"Åsa'), "quote on line 2"),
        (CLEAN + "x" * 100_001, "Line 4 .* over 100,000"),
    ],
    ids=range(8),
)
def test_an_unreadable_table_is_refused_with_the_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)
