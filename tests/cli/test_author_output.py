"""What an author sees of a paper, in each format, given what the checker found."""

import os
import shutil
import zipfile
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path

import pytest
from command_line import verify, whp

from whp.api.relations import PaperOrigin
from whp.api.served import checking
from whp.cli.common import new_loader
from whp.render.html.paper import plain_commands, typeset_display, typeset_formula, typeset_title
from whp.results.outcomes import DISPLAY, DisplayCount, Outcome, ShownDisplay
from whp.results.source import InputError, Span
from whp.results.verdicts import FactUsed, SpotCheck, StepResult, TheoremResult, Verdict, Witness

FILE = "paper.tex"
TEXT = "".join(f"source {line}\n" for line in range(1, 20))
TAG = "</style></math><script>alert(1)</script>\u202e"


def at(line, file=FILE):
    return Span(file, line, 1, line, 7)


FACT = FactUsed(r"\eta \le 1", at(40, "setup.tex"), "hypothesis")
WITNESS = Witness({r"\eta": "1/2"}, "it would need 2 <= 1")
PROVED = StepResult(at(2), Verdict.PROVED, r"\eta^2 \le 1", reading="eta^2 <= 1", facts=(FACT,))
CONDITIONAL = StepResult(at(3), Verdict.CONDITIONAL, "a = b", conditions=(r"`\eta > 0`",))
OPEN = StepResult(at(4), Verdict.OPEN, "c = d", "nothing bounds `c`")
SLIP = StepResult(at(5), Verdict.OPEN, "2x = x", "it fails", WITNESS, repair="2x = x + x")
REFUTED = StepResult(at(6), Verdict.REFUTED, "2 < 1", "this is false", WITNESS)
UNDEFINED = StepResult(at(7), Verdict.UNDEFINED, "1/0 = 1", "it divides by 0", WITNESS)
VACUOUS = StepResult(at(8), Verdict.VACUOUS, "1 = 1", "the hypotheses contradict each other")
GIVEN = ShownDisplay(at(1), "given", "x := 1", section="Setup", why="it defines `x`")


def chain(step):
    return Outcome(DISPLAY, TheoremResult("line", step.span, step.verdict, steps=(step,)))


@pytest.fixture
def found(monkeypatch, tmp_path):
    """Makes any paper have a given display, and then a display for each of these steps."""
    monkeypatch.chdir(tmp_path)
    Path(FILE).write_text(TEXT)

    def pretend(*steps, given=GIVEN, errors=()):
        class Selection:
            targets, displays = (), DisplayCount(len(steps), 0, 0, 1)
            shown = (
                given,
                *(ShownDisplay(s.span, "checked", s.goal, section="Proof") for s in steps),
            )

            def __init__(self, loader, words):
                loader.texts[FILE] = TEXT

            def verify(self, options):
                yield from (*errors, *map(chain, steps))

        monkeypatch.setattr("whp.check.papers.selection.Selection", Selection)

    return pretend


def test_the_terminal_has_the_alarms_and_one_line_of_coverage(found):
    found(PROVED, CONDITIONAL, OPEN, SLIP)
    *lines, last = whp("verify", FILE).out.splitlines()
    assert lines == [
        "paper.tex:5:1: likely slip: it fails",
        "    5 | source 5",
        "      | ^^^^^^",
        "  repair: 2x = x + x",
        r"  at \eta = 1/2 it would need 2 <= 1",
        "",
        "5 of 5 displays read, 1 given; 4 steps: 1 proved, 1 conditional, 1 open, 1 likely slip",
    ]
    assert last.startswith("failed: 1 likely slip in ")


def test_a_failure_with_no_alarm_says_why(found):
    found(PROVED, CONDITIONAL, OPEN)
    _, last = whp("verify", FILE).out.splitlines()
    assert last.startswith("failed: no alarms") and last.endswith("not proved; see --all")


@pytest.mark.parametrize("words", [(FILE, "--all"), (f"{FILE}::label",)])
def test_the_rest_is_shown_on_request_after_the_alarms(found, words):
    found(PROVED, CONDITIONAL, OPEN, SLIP)
    out = whp("verify", *words).out
    parts = ["repair: ", "paper.tex:1: given: it defines `x`", "read as: eta^2 <= 1"]
    parts += [r"uses: \eta \le 1  (hypothesis, setup.tex:40)", r"condition: `\eta > 0`"]
    parts += ["nothing bounds `c`", "likely slip line 5: 2x = x", "displays read"]
    assert sorted(parts, key=out.index) == parts and out.count("it would need") == 1


@pytest.mark.parametrize(
    ("steps", "strict", "lenient"),
    [
        ((), 1, 0),
        ((PROVED,), 0, 0),
        ((CONDITIONAL, OPEN, VACUOUS), 1, 0),
        ((PROVED, SLIP), 1, 1),
        ((REFUTED,), 1, 1),
        ((UNDEFINED,), 1, 1),
        ((StepResult(at(2), Verdict.PROVED, spot_check=SpotCheck(1, WITNESS)),), 1, 1),
    ],
)
def test_fail_on_slip_fails_only_on_alarms(found, steps, strict, lenient):
    found(*steps)
    for flags, status in (((), strict), (("--fail-on", "slip"), lenient)):
        ran = verify(FILE, *flags)
        assert (ran.status, ran.json["passed"]) == (status, not status)
        assert ("ok: " in whp("verify", FILE, *flags).out) == (not status)
    assert whp("report", FILE, "-o", "a.html", "--fail-on", "slip").status == lenient


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("lemma t show 2 < 1", 1),
        ("lemma t expect refuted show 2 < 1", 0),
        ("lemma t show 1 < 3 proof calc 1 < 0 < 3 qed", 1),
        ("lemma t show 1 < 3 proof have 1 < 3 by sorry qed", 0),
    ],
)
def test_fail_on_slip_with_theorems(tmp_path, no_suggestions, text, status):
    (tmp_path / "a.whp").write_text(text)
    assert verify(tmp_path / "a.whp", "--fail-on", "slip").status == status


def test_vacuous_steps_and_input_errors_are_always_shown(found):
    found(VACUOUS, errors=[InputError(at(9), "there is no file")])
    ran = whp("verify", FILE, "--fail-on", "slip")
    assert ran.status == 2 and "8:1: vacuous: the hyp" in ran.out and "9:1: error" in ran.out


def test_github_marks_the_alarms_and_the_rest_on_request(found):
    found(PROVED, CONDITIONAL, OPEN, SLIP, VACUOUS)
    for flags, warnings in (((), 0), (("--all",), 2)):
        lines = whp("verify", FILE, "--format", "github", *flags).out.splitlines()
        levels = [line.split()[0] for line in lines[:-2]]
        assert levels == ["::error"] * 2 + ["::warning"] * warnings
        assert "line=5" in lines[0] and "%0Arepair: 2x = x + x%0Aat " in lines[0]


def test_json_and_python_have_a_steps_grounds(found):
    found(PROVED, CONDITIONAL, SLIP)
    proved, conditional, slip = (each["steps"][0] for each in verify(FILE).json["theorems"])
    fact = {"text": FACT.text, "kind": "hypothesis", "file": "setup.tex", "line": 40, "column": 1}
    assert (proved["reading"], proved["facts"], proved["repair"]) == ("eta^2 <= 1", [fact], None)
    assert (conditional["conditions"], slip["repair"]) == ([r"`\eta > 0`"], "2x = x + x")
    proved, conditional, slip = (
        checking._result(new_loader(), chain(step), "", "", PaperOrigin())
        for step in (PROVED, CONDITIONAL, SLIP)
    )
    assert {key: getattr(proved.steps[0].facts[0], key) for key in fact} == fact
    assert conditional.steps[0].conditions == CONDITIONAL.conditions
    assert [each.steps[0].is_alarm for each in (proved, slip)] == [False, True]
    assert "read as: eta^2" in str(proved) and "repair: 2x = x + x" in str(slip)


class Tags(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.names, self.attributes, self.text = Counter(), set(), ""
        self.feed(str(html))

    def handle_starttag(self, tag, attrs):
        self.names[tag] += 1
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.text += data


def page():
    whp("report", FILE, "-o", "page.html")
    return Path("page.html").read_text(encoding="utf-8")


def test_the_page_has_each_display_in_order_with_its_steps(found):
    found(PROVED, CONDITIONAL, OPEN, SLIP)
    shown = Tags(page().partition('id="paper"')[2])
    parts = [
        "Setup",
        "it defines x",
        "Proof",
        "hypothesis, setup.tex:40",
        "eta^2 <= 1",
        r"\eta > 0",
    ]
    parts += ["nothing bounds c", "likely slip", "2x = x + x", "it would need"]
    assert sorted(parts, key=shown.text.index) == parts and shown.names["article"] == 5


def test_an_authors_text_stays_text(found):
    span, words = at(2, TAG), rf"\text{{{TAG}}}"
    fact, witness = FactUsed(TAG, at(1, TAG + "2"), TAG), Witness({TAG: TAG}, TAG)
    grounds = {"reading": TAG, "facts": (fact,), "conditions": (f"`{words}` {TAG}",), "repair": TAG}
    given = ShownDisplay(at(1), "given", rf"\odd {TAG}", TAG, TAG, f"${words}$ {TAG}", TAG)
    found(StepResult(span, Verdict.OPEN, words, TAG, witness, **grounds), given=given)
    html = page()
    assert not Tags(html).names["script"] and "\u202e" not in html
    assert "\u202e" not in whp("verify", FILE, "--all").out


@pytest.mark.parametrize(
    "latex",
    [
        r"\href{javascript:alert(1)}{x}",
        r"\style{position:fixed}{x}",
        r"\class{proved}{x}",
        r"\colorbox{red}{x} \rule{9999em}{9999em} \hspace{99999em}",
        r"\unicode{x202E} \text{\&\#x202E;}",
    ],
)
def test_a_formula_sets_no_link_style_or_direction(latex):
    html = typeset_display(ShownDisplay(at(1), "given", latex))
    if "<math" in html:
        assert not Tags(html).attributes & {"href", "style", "class", "mathbackground"}
        assert "9999" not in html and "\u202e" not in html


@pytest.mark.parametrize(
    ("latex", "text", "rows"),
    [
        (
            r"\label{a} x &= 1 \tag{by \eqref{b}} \\[2pt] \tag*{c} &\le 2 \nonumber",
            "x=1(by(b))≤2c",
            2,
        ),
        (r"\begin{aligned}[t] a &= b \\ &= c \end{aligned}", "a=b=c", 3),
        (r"a \\ \intertext{so $b$ is} c", "asobisc", 3),
        (r"\begin{dcases} 1 & \text{if \emph{$x$} \& 5\%} \end{dcases}", "{1ifx&5%", 2),
        (
            r"\boldsymbol{\mathit{x}} \mathop{\mathrm{arg\,min}} \operatorname{\mathbb{E}}",
            "𝒙argmin𝔼",
            0,
        ),
        (r"\textcolor{red}{a} \stackrel{\mathclap{\text{\tiny def}}}{=} \mathbb R", "a=defℝ", 0),
    ],
)
def test_what_authors_write_is_typeset(latex, text, rows):
    shown = Tags(typeset_display(ShownDisplay(at(1), "given", latex, "align")))
    assert ("".join(shown.text.split()), shown.names["mtr"]) == (text, rows)


@pytest.mark.parametrize(
    "latex",
    [
        r"\tikz{a}",
        "{a",
        "a}",
        r"\left( a",
        r"a \tag",
        r"\def\a{\a\a}\a",
        "{" * 50 + "}" * 50,
        "a" * 20_001,
    ],
    ids=lambda latex: latex[:12],
)
def test_a_display_that_cannot_be_typeset_is_its_source(latex):
    shown = Tags(typeset_display(ShownDisplay(at(1), "given", latex)))
    assert (shown.names, shown.text) == ({"pre": 1}, latex)


def test_a_step_that_may_have_a_macro_stays_as_it_is_written():
    plain = plain_commands([ShownDisplay(at(1), "given", r"\Pr(A) \leq \eta")])
    assert typeset_formula(r"\eta \ge 0", plain).startswith("<math")
    assert Tags(typeset_formula(r"\P(A) \ge 0", plain)).text == r"\P(A) \ge 0"


def test_a_fact_in_words_is_no_product_and_a_slanted_relation_no_letter():
    assert typeset_formula("the loss is convex", set()) == "the loss is convex"
    assert "<mo>⩽</mo>" in typeset_formula(r"a \leqslant b", {r"\leqslant"})


def test_a_title_has_words_and_formulas():
    title = typeset_title(r"H\"older~\emph{in} \texorpdfstring{$L_2$}{L2}\label{a}")
    assert title.startswith("Ho\u0308lder in <math") and Tags(title).text.endswith(" L2")
    assert typeset_title(r"\odd <b>") == r"\odd &lt;b&gt;"


def test_a_page_of_an_archive_and_a_theorem(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.whp").write_text("lemma mine show 1 < 2")
    with zipfile.ZipFile("p.zip", "w") as archive:
        archive.writestr("main.tex", r"\[ 1 < 3 \]")
    ran = whp("report", "a.whp", "p.zip", "-o", "page.html", "--no-plots", "--json")
    assert (ran.status, ran.json["displays"]["checked"], len(ran.json["theorems"])) == (0, 1, 2)
    assert Tags(Path("page.html").read_text(encoding="utf-8")).names["article"] == 2
    size = os.path.getsize("p.zip")
    assert whp("report", "p.zip/main.tex", "-o", "p.zip").status == 2
    assert os.path.getsize("p.zip") == size


def test_the_filter_in_a_browser(found):
    program = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)
    if program is None:
        pytest.skip("there is no Chromium")
    playwright = pytest.importorskip("playwright.sync_api")
    found(PROVED, StepResult(at(4), Verdict.OPEN, "a + " * 200 + "a = b"), SLIP, REFUTED)
    page()
    with playwright.sync_playwright() as driver:
        tab = driver.chromium.launch(executable_path=program).new_page()
        tab.set_viewport_size({"width": 320, "height": 700})
        tab.goto(Path("page.html").absolute().as_uri())
        assert tab.evaluate("document.documentElement.scrollWidth") <= 320
        for kind, displays, headings in (("alarm", 2, 1), ("all", 5, 2), ("given", 1, 1)):
            tab.locator(f"label:has(#show-{kind})").click()
            assert tab.locator("article:visible").count() == displays
            assert tab.locator("#paper h2:visible").count() == headings
        tab.locator("#alarms a").first.click()
        assert tab.locator(".repair:visible").count() == 1
