"""A paper as a folder or an archive: its main file, its names, and what is refused."""

import gzip
import io
import json
import stat
import tarfile
import zipfile
from pathlib import Path

import pytest
from command_line import verify

from whp.check.papers.targets import is_paper
from whp.results.source import InputError
from whp.syntax.tex import archives, main_file
from whp.syntax.tex.inputs import Inputs


def document(body="", kind="article"):
    return f"\\documentclass{{{kind}}}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


PAPER = {"ms.tex": document(r"\input{parts/one}"), "parts/one.tex": "\n\\[ 2 < 1 \\]\n"}


class Link(str):
    pass


def folder(name, files):
    for path, text in files.items():
        (file := Path(name, path)).parent.mkdir(parents=True, exist_ok=True)
        file.symlink_to(text) if isinstance(text, Link) else file.write_text(text)
    return name


def tar(name, files, mode="w:gz"):
    with tarfile.open(name, mode) as archive:
        for path, text in files.items():
            entry = tarfile.TarInfo(path)
            if isinstance(text, Link):
                entry.type, entry.linkname = tarfile.SYMTYPE, text
            else:
                entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return name


def plain_tar(name, files):
    return tar(name, files, "w")


def zipped(name, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(name, "w") as archive:
        for path, text in files.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = (stat.S_IFLNK if isinstance(text, Link) else stat.S_IFREG) << 16
            archive.writestr(entry, text, method)
    return name


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def refusal(name):
    with pytest.raises(InputError) as caught:
        Inputs(name)
    assert caught.value.span.file == name and caught.value.fix
    return str(caught.value)


def places(ran):
    return [(s["file"], s["line"]) for each in ran.json["theorems"] for s in each["steps"]]


@pytest.mark.parametrize(
    ("make", "name"),
    [(folder, "p"), (tar, "p.tgz"), (tar, "2401.01234v2"), (plain_tar, "p"), (zipped, "My p.zip")],
)
def test_a_step_is_named_by_its_file_in_the_project(make, name):
    ran = verify(make(name, PAPER))
    assert (ran.status, places(ran)) == (1, [(str(Path(name, "parts/one.tex")), 2)])
    assert [each.name for each in Path().iterdir()] == [name]


def test_a_single_file_that_is_gzipped_goes_by_the_name_of_its_archive():
    Path("2401.01234").write_bytes(gzip.compress(document(r"\[ 1 < 2 \]").encode()))
    assert places(verify("2401.01234::line_3")) == [("2401.01234", 3)]


def test_a_folder_is_a_paper_only_if_it_has_no_whp_file():
    assert is_paper(folder("a", PAPER)) and is_paper("a::label")
    assert not is_paper(folder("b", {**PAPER, "deep/t.whp": ""}))
    assert not is_paper(folder("c", {".hidden/a.tex": "", "notes.txt": ""}))


@pytest.mark.parametrize("make", [folder, zipped])
@pytest.mark.parametrize(
    ("files", "main"),
    [
        ({"a.tex": "plain"}, "a.tex"),
        ({"a.tex": r"\input b", "b.tex": ""}, "a.tex"),
        ({"a.tex": "%" + r"\documentclass{article}", "b.tex": document()}, "b.tex"),
        ({"a.tex": r"\documentclass{book}", "b.tex": r"\input{a}\begin{document}"}, "b.tex"),
        ({"a.tex": document(kind="standalone"), "src/b.tex": document()}, "src/b.tex"),
        ({"a.tex": document(), "__MACOSX/._a.tex": document()}, "a.tex"),
        (
            {"letter.tex": document(), "main.tex": document(), "old/main.tex": document()},
            "main.tex",
        ),
        ({"a.tex": "", "main.tex": document(), "00README.XXX": "a.tex toplevelfile\n"}, "a.tex"),
        ({"a.tex": "", "b.tex": document(), "00README.json": '{"sources": 3}'}, "b.tex"),
        (
            {
                "a.tex": document(),
                "b.tex": document(),
                "00README.json": json.dumps(
                    {"sources": [{"filename": "b.tex", "usage": "toplevel"}]}
                ),
            },
            "b.tex",
        ),
    ],
)
def test_the_main_file(make, files, main):
    assert Inputs(make("p", files)).main.name == str(Path("p", main))


@pytest.mark.parametrize("make", [folder, tar])
def test_of_several_documents_the_author_names_one(make):
    make("p", {"a.tex": document(), "b.tex": document(), "part.tex": ""})
    assert "any of `a.tex`, `b.tex`; name one, as in `p/a.tex`" in refusal("p").replace("\\", "/")
    assert Inputs("p/b.tex").main.name == "p/b.tex"
    assert "no such file" in refusal("p/c.tex")


@pytest.mark.parametrize("make", [folder, tar, zipped])
def test_nothing_outside_is_read(make):
    secret = Path("secret.tex").absolute()
    for file in (secret, Path("secret.sty")):
        file.write_text(r"\[ 41 < 42 \]")
    body = [r"\input{../secret}", rf"\input{{{secret.as_posix()}}}", r"\input{out}"]
    body += [r"\usepackage{../secret}", r"\InputIfFileExists{../secret}{}{}", r"\input{in}"]
    files = {"src/a.tex": document("\n".join(body).replace("../", "../../"))}
    files |= {"src/out.tex": Link("../../secret.tex"), "src/in.tex": Link("../part.txt")}
    ran = verify(make("p", files | {"part.txt": r"\[ 1 < 2 \]"}))
    assert [line for _, line, _ in ran.places] == [3, 4, 5, 6]
    assert all("leads outside `p`" in error["message"] for error in ran.json["errors"])
    assert (ran.status, places(ran)) == (2, [(str(Path("p/src/in.tex")), 1)])


def test_a_link_that_leads_outside_is_never_the_main_file():
    Path("secret.tex").write_text(document())
    assert "no .tex file" in refusal(folder("p", {"main.tex": Link("../secret.tex")}))


@pytest.mark.parametrize("make", [tar, zipped])
@pytest.mark.parametrize("path", ["../a.tex", "b/../../a.tex", "/a.tex", "..\\a.tex", "C:/a.tex"])
def test_an_archive_with_a_path_that_leads_outside_is_refused(make, path):
    assert "leads outside" in refusal(make("p", {**PAPER, path: ""}))


@pytest.mark.parametrize("make", [tar, plain_tar, zipped])
def test_the_limits_of_an_archive(make, monkeypatch):
    monkeypatch.setattr(archives, "MAX_BYTES", 1 << 20)
    monkeypatch.setattr(archives, "MAX_ENTRIES", 3)
    assert "more than 1 MiB" in refusal(make("p", dict.fromkeys("ab", " " * 600_000)))
    assert "more than 3 entries" in refusal(make("p", dict.fromkeys("abcd", "")))


@pytest.mark.parametrize("limit", ["MAX_FILES", "MAX_CHARACTERS"])
def test_the_limits_of_the_search_for_the_main_file(limit, monkeypatch):
    monkeypatch.setattr(main_file, limit, 1)
    assert "name the paper's main file" in refusal(folder("p", PAPER))


def test_an_archive_that_is_no_paper_says_why():
    assert "no .tex file" in refusal(zipped("p.docx", {"word/document.xml": ""}))
    assert "unusual method" in refusal(zipped("p.zip", PAPER, zipfile.ZIP_BZIP2))
    Path("page.tgz").write_text("<html>Too many requests</html>")
    assert "not a zip, tar or gzip" in refusal("page.tgz")
    Path("p.gz").write_bytes(gzip.compress(b"%PDF-1.5"))
    assert "a PDF" in refusal("p.gz")


@pytest.mark.parametrize("make", [tar, plain_tar, zipped])
def test_damage_gives_an_input_error_or_does_no_harm(make):
    whole = Path(make("p.tar", PAPER)).read_bytes()[:2100]
    refused = 0
    for at in range(0, len(whole), 1 + len(whole) // 150):
        for data in (whole[:at], whole[:at] + b"\xff" + whole[at + 1 :]):
            Path("p.tar").write_bytes(data)
            try:
                Inputs("p.tar")
            except InputError:
                refused += 1
    assert refused > 50
