"""Tables of values: from ranges, from CSV files, and as text, CSV, LaTeX and plots."""

import csv
import os
from decimal import Decimal

import pytest
from command_line import whp
from hypothesis import given, settings
from hypothesis import strategies as st

from whp.cli.common import new_loader
from whp.render.plots.sweeps import figure
from whp.render.tables.cells import as_sweep, shown
from whp.render.tables.csv import as_csv, sheet_as_csv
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


@pytest.mark.parametrize(
    ("name", "heading"),
    [
        *((name, name) for name in ("e", "pi", "kl", "min", "true", "real", "test_set_bound")),
        *(("π", "pi"), ("pi", "π"), ("kl", "KL")),
    ],
)
def test_a_column_hides_any_other_meaning_of_its_name(filled, name, heading):
    sheet, errors = filled(f"{heading},m\n0.1,100\n", f"{name} + sqrt(1/m)")
    assert (column(sheet), errors) == (["0.2"], [])


def test_a_column_hides_a_constant_wherever_it_is_used(tmp_path):
    table, mine = tmp_path / "runs.csv", tmp_path / "mine.whp"
    table.write_text("Title\ne,c,error,m\n0.1,5,0.3,100\n")
    mine.write_text("define c := 2\n")

    def value(*words):
        return whp("eval", *words, "--table", table, "--json").json["rows"][0]["values"][0]["value"]

    assert value("2*e") == value("x", "x=2*e") == "0.2"
    assert value("c*m", "--file", mine) == "500"
    assert value("e*m", "--column", "e=error") == "30"
    assert value("1/n", "--solve", "n:nat", "--target", "e") == "10"
    assert value("ln(e)*m", "e=e") == value("m*ceil(pi/4)") == "100"


def test_a_constant_is_never_taken_for_another_value(loader, filled):
    with pytest.raises(InputError, match="may be the constant, or the column `E`"):
        filled("E,m\n1,2\n", "e^m")
    with pytest.raises(InputError, match="`e` cannot stand in a list"):
        swept(loader, "x + e", e="0.1", x="e,2*e")


def test_a_bound_is_not_hidden_by_its_own_column(filled):
    content = "mass,m,delta,occam_realizable_bound\n1,1,1,7\n"
    assert column(filled(content, "occam_realizable_bound")[0]) == ["0"]


def test_a_theorem_of_a_file_gets_a_command_that_works(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.whp").write_text("lemma small\n  show 1 < 2\n")
    command = whp("eval", "mine.whp::small").err.split("`whp ")[1].split("`")[0]
    assert whp(*command.split()).status == 0


NUMERALS = st.decimals(-2000, 2000, places=3).map(str) | st.sampled_from(
    ["-1/2", "-2^-100", "1e-30", "-sqrt(2)", "2*pi", "1234567"]
)
TERMS = NUMERALS | st.sampled_from(["pi", "-e", "1-0.5", "(5)", "1/2/3", "1/2-1/3", "min(1, 2)"])


def read_back(loader, file, text, heading):
    file.write_text(text, encoding="utf-8")
    errors = []
    sheet = fill_table(read_problem(loader, ["y"]), str(file), 4, errors, {"y": heading})
    assert errors == []
    return [*map(Decimal, column(sheet))]


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(TERMS, min_size=1, max_size=3), st.sampled_from(["x", "-x", "max(x, 1)"]))
def test_a_table_of_ranges_reads_back(loader, tmp_path_factory, values, text):
    def table(term):
        return sweep(read_problem(loader, [term], [("x", f"[{', '.join(values)}]")]), 4)

    file, written = tmp_path_factory.getbasetemp() / "out.csv", as_csv(table(text), "up")
    for heading in ("x", text):
        assert read_back(loader, file, written, heading) == [*map(Decimal, column(table(heading)))]


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(NUMERALS, min_size=1, max_size=3), st.sampled_from([",.", ";,", ";.", "\t,"]))
def test_a_filled_table_reads_back(loader, tmp_path_factory, values, dialect):
    file, (between, mark) = tmp_path_factory.getbasetemp() / "out.csv", dialect
    rows = [f"-note{between}{value}".replace(".", mark) for value in values]
    file.write_text("\n".join([f"δ{between}x", *rows]), encoding="utf-8")
    sheet = fill_table(read_problem(loader, ["-x"]), str(file), 4, [], decimal_mark=mark)
    written = sheet_as_csv(sheet, "up")
    assert read_back(loader, file, written, "-x") == [*map(Decimal, column(sheet))]
    again = fill_table(read_problem(loader, ["-x"]), str(file), 4, [], decimal_mark=mark)
    assert column(again) == column(sheet)
