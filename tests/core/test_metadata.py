import pytest

from core.errors import InputError
from core.formats.metadata import read_metadata
from tests.files import xlsx


@pytest.mark.parametrize(
    "data",
    [
        b"recording,singer,take\naria_1,\xe6\xa2\x85,007\nother,x,1\n",
        "\ufeffMine;;\n\nSINGER;File;Take\n梅;C:\\audio\\Aria 1.WAV;007\n;;\nx;other;1\n".encode(),
        "name\tsinger\ttake\naria_1\t梅\t007\nother\tx\t1\n".encode("utf-16"),
        xlsx(
            {
                "Sheet1": [
                    ["Corpus"],
                    ["id", "Singer", "take"],
                    ["aria_1", "梅", "007"],
                    ["other", "x", 1],
                ]
            }
        ),
    ],
)
def test_metadata_tables_give_one_result(data):
    table = read_metadata(data, ["aria_1", "aria_2"], name="t")
    assert (table.fields, table.unmatched) == (
        {"aria_1": {"singer": "梅", "take": "007"}},
        ["other"],
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,singer\nb,x\n", "names a recording, such as 'a'"),
        ("name,singer\na,x\na,y\n", "Line 3 describes 'a' again"),
        ("a,x\nc,y\n", "header is missing"),
        ("name,singer,role,take\na,Mei, L,dan,1\n", "Line 2 has more cells"),
    ],
)
def test_an_unclear_metadata_table_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_metadata(text.encode(), ["a", "c"], name="t")


def test_numbers_in_a_name_stay_apart():
    table = read_metadata(b"recording,singer\nS1-11,a\ns11_1,b\n", ["s1_11"], name="t")
    assert (table.fields, table.unmatched) == ({"s1_11": {"singer": "a"}}, ["s11_1"])
