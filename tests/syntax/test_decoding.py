import codecs
import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whp.results.source import InputError
from whp.syntax.decoding import decoded
from whp.syntax.parse import MAX_BYTES, read_source

TEXT = 'theorem t "é"\n  show 1 < 2\n'


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "latin-1"]
)
def test_encodings_and_line_ends_give_one_text(tmp_path, encoding, end):
    (tmp_path / "a b.whp").write_bytes(TEXT.replace("\n", end).encode(encoding))
    assert read_source(tmp_path / "a b.whp") == TEXT


@pytest.mark.parametrize(
    ("data", "text"),
    [
        ("δ≤1,m\n1,2\n".encode("utf-16-le"), "δ≤1,m\n1,2\n"),
        ("δ≤1,m\n1,2\n".encode("utf-16-be"), "δ≤1,m\n1,2\n"),
        ("“a” – 5 €".encode("cp1252") + b"\x81", "“a” – 5 €\ufffd"),
        ("% coding: cp1252\nδ".encode(), "% coding: cp1252\nδ"),
        (b"1,2\n" * 60_000 + b"\xe9", "1,2\n" * 60_000 + "é"),
        ("µ,m\n1,2\n".encode("cp1252"), "µ,m\n1,2\n"),
        (b"BM,m\n1,2\n", "BM,m\n1,2\n"),
        (codecs.BOM_UTF8 * 2 + b"a\r\n\x1a", "a\n"),
        (b"", ""),
    ],
    ids=range(9),
)
def test_the_odder_ways_to_save(data, text):
    assert decoded(data, "a") == text


@pytest.mark.parametrize(
    ("data", "cause", "place"),
    [
        (b"%PDF-1.5\n", "a PDF", (1, 1)),
        (b"PK\x03\x04", "Excel", (1, 1)),
        (gzip.compress(b"a", mtime=0), "gzip", (1, 1)),
        (b"{\\rtf1\\ansi a}", "RTF", (1, 1)),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "not a text file", (1, 1)),
        (TEXT.encode() + b"ab\x00", "U+0000", (3, 3)),
        (TEXT.encode("utf-16")[:-1], "UTF-16 is damaged or cut short", (2, 13)),
    ],
)
def test_what_is_not_text_is_named(data, cause, place):
    with pytest.raises(InputError) as caught:
        decoded(data, "a")
    assert cause in caught.value.message
    assert (caught.value.span.line, caught.value.span.column) == place


@pytest.mark.parametrize(
    ("name", "message"),
    [("missing.whp", "no such file"), (".", "cannot be read"), ("huge.whp", "larger than 128 MiB")],
)
def test_a_file_that_cannot_be_read(tmp_path, name, message):
    with (tmp_path / "huge.whp").open("wb") as stream:
        stream.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match=message) as caught:
        read_source(tmp_path / name)
    assert caught.value.span.file == str(tmp_path / name)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.sampled_from([b"", codecs.BOM_UTF8, codecs.BOM_UTF16, codecs.BOM_UTF32]), st.binary())
def test_any_bytes_give_clean_text_or_an_error(mark, data):
    try:
        text = decoded(mark + data, "a")
    except InputError as error:
        assert error.fix
    else:
        assert not {"\r", "\0"} & set(text)
        assert text.encode().decode() == text


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text(st.characters(exclude_categories=["Cc", "Cs"], exclude_characters="\ufeff")))
def test_valid_utf8_is_never_misread(text):
    assert decoded(f"{text}\n".encode(), "a") == f"{text}\n"
