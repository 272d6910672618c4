"""Tables of values: from ranges, from CSV files, and as text, CSV, LaTeX and plots."""

import csv
import os

import pytest
from command_line import whp

from whp.cli.common import new_loader
from whp.render.plots.sweeps import figure
from whp.render.tables.cells import as_sweep, shown
from whp.render.tables.csv import sheet_as_csv
from whp.render.tables.latex import as_latex
from whp.results.source import InputError
from whp.workbench.eval import fill_table, read_problem, sweep


@pytest.fixture(scope="module")
def loader():
    return new_loader()


def swept(loader, *bounds, **values):
    return sweep(read_problem(loader, bounds, values.items()), digits=3)


@pytest.fixture
def filled(loader, tmp_path):
    def fill(content, text="m*delta", **options):
        file, errors = tmp_path / "runs.csv", []
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return fill_table(read_problem(loader, [text]), str(file), 6, errors, **options), errors

    return fill


def column(table):
    rows = table.rows if hasattr(table, "rows") else table.records
    return [shown(row.cells[0], "up") for row in rows if row.cells]


@pytest.mark.parametrize(
    ("written", "values"),
    [
        ("1..3", "1 2 3"),
        ("1..0:-0.4", "1 0.6 0.2"),
        ("-1..1:lin3", "-1 0 1"),
        ("10..10^4:log4", "10 100 1000 10000"),
        ("1..10:log3", "1 3.16 10"),
        ("1/4, min(1, 2)", "0.25 1"),
        ("[0,5]", "0 5"),
    ],
)
def test_the_values_of_a_range(loader, written, values):
    assert column(swept(loader, "x", x=written)) == values.split()


def test_a_whole_argument_gets_whole_values(loader):
    assert column(swept(loader, "factorial(n)", n="1..4:log9")) == ["1", "2", "6", "24"]


@pytest.mark.parametrize(
    "written", ["1..10^9", "3..1", "0..1:0", "0..0.5", "0..1:log5", "1..2:lin1", "1..2..3", "1..y"]
)
def test_a_bad_range_is_refused(loader, written):
    with pytest.raises(InputError):
        swept(loader, "x", x=written)


def test_a_table_is_rounded_up_unless_it_says_otherwise():
    words = ["eval", "1/x", "-1/x", "x=3,4", "--digits", 2, "--format"]
    assert whp(*words, "csv").out == "x,1/x,'-1/x\n3,0.34,-0.33\n4,0.25,-0.25\n"
    assert "(rounded down)\n3,0.33,-0.34\n" in whp(*words, "csv", "--round", "down").out
    assert whp(*words, "text", "--round", "nearest").out.endswith("(rounded to nearest)\n")
    assert r"\footnotesize rounded down" in whp(*words, "latex", "--round", "down").out


def test_a_cell_with_no_value_leaves_the_others():
    ran = whp("eval", "1/x", "x=0..1", "--json")
    assert ran.status == 2
    assert [(r["at"], r["values"][0]["upper"]) for r in ran.json["rows"]] == [
        ({"x": "0"}, None),
        ({"x": "1"}, "1"),
    ]


def test_a_plot_has_a_curve_for_each_bound_and_family(loader, tmp_path):
    (axes,) = figure(swept(loader, "a/m", "a/m^2", a="1,2", m="1..100:log3")).axes
    assert (axes.get_xlabel(), axes.get_xscale(), len(axes.lines)) == ("m", "log", 4)
    assert axes.lines[1].get_xydata().tolist() == [[1, 2], [10, 0.2], [100, 0.02]]
    assert "nothing to draw" in whp("eval", "1", "--plot", tmp_path / "a.png").err


PLAIN = "m,delta\n1000,0.05\n20,0.5\n"


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace(",", "\t").encode("utf-16"),
        "Größe;m;delta\né;1.000;0,05\n€;20;0,5\n".encode("cp1252"),
        "sep=|\nm|delta\n1 000|5%\n20|1/2\n",
        "Runs, of m; by δ\n;;\n M ;δ;\n1’000;5,00E-02;\n\n;;\n20;,5;\n",
        'note,m,delta\n"a,\n""b""","1,000",0.05\nc, 20, 2^-1',
        'delta,m,x,x\n"0,05",1.000\n"0,5",20\n',
    ],
    ids=range(8),
)
def test_a_file_as_a_spreadsheet_saves_it(filled, content):
    sheet, errors = filled(content)
    assert (column(sheet), errors) == (["50", "10"], [])


@pytest.mark.parametrize("content", ["m;delta\n1.000;1\n", 'm,delta\n"1,000",1\n'])
def test_an_ambiguous_number_is_not_guessed(filled, content):
    sheet, (error,) = filled(content)
    assert (column(sheet), error.span.line) == ([""], 2)
    assert "may be 1 or 1000" in error.message
    both = {column(filled(content, decimal_mark=mark)[0])[0] for mark in ".,"}
    assert both == {"1", "1000"}


def test_bad_rows_are_reported_by_line_and_the_others_kept(filled):
    bad = ["2", "2,", "n/a,1", "2024-01-05,1", "(5),1", "2,0,5", '"2,1', "2,0", "1.2.3,1"]
    sheet, errors = filled("\n".join(["m,delta", '"1\n",2', *bad, "3,4"]), "m/delta")
    assert column(sheet) == ["0.5", *[""] * len(bad), "0.75"]
    assert [error.span.line for error in errors] == list(range(4, 4 + len(bad)))
    assert "but delta = 0" in errors[-2].message


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("m,delta\n", "no row under"),
        ("1,2\n3,4\n", "no column has the heading `m`"),
        ("Runs\nm,detla\n1,2\n", "did you mean `detla`"),
        ("m,delta,δ\n1,2,3\n", "columns 2 and 3 both"),
    ],
)
def test_a_file_that_cannot_be_used(filled, content, message):
    with pytest.raises(InputError, match=message):
        filled(content)


def test_a_column_can_be_chosen(filled):
    assert column(filled("m,Size n,delta\n1,2,3\n", headings={"m": "size n"})[0]) == ["6"]


def test_the_file_comes_back_as_it_was_written(filled):
    sheet, _ = filled("Runs\n\nm;delta\n-3;0,5\n")
    assert sheet_as_csv(sheet, "up") == "Runs\n\nm;delta;m*delta\n-3;0,5;-1,5\n"


def test_text_never_becomes_a_formula(filled):
    notes = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", "-1+1"]
    sheet, _ = filled("".join(["=title\nm,delta,=n\n", *(f"-1,-2e-1,{n}\n" for n in notes)]))
    title, header, *rows = csv.reader(sheet_as_csv(sheet, "up").splitlines())
    assert (title, header[2]) == (["'=title"], "'=n")
    assert rows == [["-1", "-2e-1", f"'{note}", "0.2"] for note in notes]


def test_text_stays_text_in_latex(filled):
    sheet, _ = filled("m,delta,a_b\n1,1e-9,\\input{x} & 5%\n")
    latex = as_latex(as_sweep(sheet), "up")
    assert r"$1 \times 10^{-9}$" in latex
    assert r"$m$ & $\delta$ & $a_{b}$" in latex
    assert r"\input" not in latex
    assert r"\& 5\%" in latex


def test_the_input_is_never_written_over(tmp_path):
    file, link, out = (tmp_path / name for name in ("runs.csv", "link.csv", "out.csv"))
    file.write_text(PLAIN)
    os.link(file, link)
    assert whp("eval", "m", "--table", file, "-o", link).status == 2
    assert whp("eval", "2*m", "--table", file, "-o", out).status == 0
    assert file.read_text() == PLAIN
    assert out.read_text() == "m,delta,2*m\n1000,0.05,2000\n20,0.5,40\n"
