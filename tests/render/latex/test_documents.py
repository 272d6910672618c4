"""`whp latex`: what it says, and what pdflatex makes of it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from claims import module_of
from command_line import whp

from whp.check import passages
from whp.check.jobs import Checker
from whp.cli.common import new_loader
from whp.render.latex import Options, document, statement
from whp.render.latex.prose import written
from whp.syntax.parse import parse
from whp.syntax.passages import Passage

needs_tex = pytest.mark.skipif(
    not shutil.which("pdflatex") and not os.environ.get("WHP_REQUIRE_TEX"), reason="needs pdflatex"
)


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def latex(text, *options, target="a.whp"):
    Path("a.whp").write_text(text, encoding="utf-8")
    return whp("latex", target, "--jobs", 1, *options)


def too_wide(text):
    """By how many points each line overruns, of those that do by more than 10."""
    Path("out.tex").write_text(text, encoding="ascii")
    command = ["pdflatex", "-no-shell-escape", "-halt-on-error", "-draftmode", "out.tex"]
    ran = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    log = Path("out.log").read_text(encoding="latin-1")
    assert ran.returncode == 0, log[-1500:]
    assert "Missing character" not in log
    overruns = map(float, re.findall(r"Overfull \\hbox \(([\d.]+)pt", log))
    return [points for points in overruns if points > 10]


@needs_tex
def test_a_line_that_is_too_wide_is_noticed():
    start = r"\documentclass{article}\usepackage{amsmath}\begin{document}"
    assert too_wide(start + rf"\begin{{align*}}&{'x' * 70}\end{{align*}}\end{{document}}")


@needs_tex
def test_the_whole_library_compiles_and_fits():
    theorems = whp("list", "--json").json["theorems"]
    loader, collector = new_loader(), passages.Collector()
    modules = [loader.modules[path] for path in loader.load_library()]
    every = [collector.passage(m, m.entry(each.name)) for m in modules for each in m.headings]
    text = document(every, Options(proof=True, standalone=True))
    assert text.count(r"\label{") == len(theorems)
    assert too_wide(text) == []


@needs_tex
def test_the_main_theorems_fit_a_narrow_column():
    names = ("pac_bayes_realizable", "pac_bayes_agnostic", "quantifier_reversal", "online_to_pac")
    ran = whp("latex", *names, "--proof", "--standalone", "--width", 235, "--forall-delta")
    assert r"\forall^{\delta} S" in ran.out
    assert too_wide(ran.out) == []


@needs_tex
def test_any_title_name_or_length_compiles_and_fits():
    total = " + ".join(f"{k}*x^{k}" for k in range(2, 40))
    title = r"]} \input{nowhere} \end{document} ^^5c 5% $x_1$ #& ~<|> Erdős 定理 🎲 δ≤" + "w" * 99
    text = f"""
        lemma 名前_é "{title}" let 数, ß', x : real show 数 + ß' + x = x + ß' + 数
        axiom long let x : (0, 1)
          show sqrt(({total}) / ({total} + 1)) <= exp({total}) + 2^({total})
        lemma cites let x : real show x <= x + 1 proof conclude by 名前_é(数 := x) qed"""
    ran = latex(text, "--proof", "--standalone", "--timeout", 1)
    assert ran.out.count(r"\label{") == 3
    assert r"\input" not in ran.out
    assert too_wide(ran.out) == []


def fitted(name):
    """The file's document, which must compile and fit in a narrow column and in a wide one."""
    source = (Path(__file__).parents[2] / "data" / name).read_text(encoding="utf-8")
    passages = [Passage(item) for item in parse(source, "a.whp").items]
    for width in (235, 420):
        text = document(passages, Options(proof=True, standalone=True, width=width))
        assert too_wide(text) == []
    return text


@needs_tex
def test_vectors_and_their_properties_compile_and_fit():
    text = fitted("vector_forms.whp")
    assert "Assume that $f$ is convex on $V$, $f$ is $L$-smooth," in text
    assert r"let $\mathrm{flat}(c)$ mean that $f$ is $c$-Lipschitz." in text
    assert r"We have that $h$ is differentiable." in text
    assert "is the Euclidean norm" in text


@needs_tex
def test_random_variables_and_pairs_compile_and_fit():
    text = fitted("random_forms.whp")
    assert "Let $X$ and $Y$ be random variables with values in $[0, 1]$ and $B$ an event." in text
    assert r"Let $X_{0}, X_{1}, \dots$ and $X'_{0}, X'_{1}, \dots$ be random variables" in text
    assert r"Assume that $X_{1}, \dots, X_{n}$ are independent" in text
    assert "on the event that the conclusion of (A1) holds" in text


@pytest.mark.parametrize(
    "claim",
    [
        *("X > 0", "Z(1) > 0", "E(X | W(1)) > 0", "E[z ~ D](z + X) > 0", "mean(X, X) > 0"),
        *("E(X) > 0", "E(X | B) > 0", "Pr(B | X > 0) > 0", "mean(X, 1) > 0", "whp[1/2], X > 0"),
        *("independent[i in 1..2](W(i))", "forall X : real, X > 0", "E(E(X | W(1))) > 0"),
        *("forall a : real, X != a", "forall a : real, whp[0], X != a", "B or E(X) > 0"),
    ],
)
def test_a_claim_is_said_to_be_almost_sure_just_if_the_checker_reads_it_so(claim):
    text = f"""lemma t let X : random(real), B : random(bool), W : nat -> random(real)
        let D : dist(real) define Z(n : nat) := W(n) + 1
        define mean(Y : random(real), c : real) := E(Y) + c show {claim}"""
    read = module_of(text).statement("t").claim.formula
    is_implied = read.op == "whp" and not claim.startswith("whp")
    said = written(statement(Passage(parse(text, "a.whp").items[0]), Options()))
    assert ("Then, almost surely" in said) == is_implied


def test_a_name_that_hides_a_function_of_vectors_is_not_set_as_it():
    text = latex("""
        define convex(a : real) := a > 0
        lemma t let norm : real -> real, identity : real assume convex(identity)
          show norm(identity) = norm(identity)""").out
    assert r"Assume that $\mathrm{convex}(\mathrm{identity})$" in text
    assert r"\mathrm{norm}(\mathrm{identity})" in text
    assert "Euclidean" not in text


@needs_tex
def test_a_fragment_needs_only_the_three_packages():
    body = whp("latex", "pac_bayes_agnostic", "mostly_below", "--proof").out
    start = r"\documentclass{article}\usepackage{amsmath,amssymb,amsthm}\begin{document}\sloppy"
    assert too_wide(f"{start}\n{body}\\end{{document}}") == []


def test_a_library_theorem_is_answered_with_no_search(monkeypatch):
    monkeypatch.setattr(Checker, "standard", lambda: Checker(None, None))
    ran = whp("latex", "pac_bayes_realizable")
    assert ran.status == 0
    assert r"with probability at least $1 - \delta$ over $S \sim D^{m}$" in ran.out
    assert ran.out.index(r"\ln(1/\delta) + 2 \ln m + 1") > ran.out.index(r"\begin{theorem}")
    assert r"\begin{proof}" not in ran.out


def test_a_bound_is_a_target():
    assert r"\sqrt{\frac{" in whp("latex", "occam_agnostic_gap").out
    ran = latex("define f(x : real) := x + 1 define g := 2", target="a.whp::f")
    assert (ran.status, "f(x) := x + 1" in ran.out, "g :=" in ran.out) == (0, True, False)


def test_only_the_defines_in_use_are_printed_and_each_once():
    text = """define f := 1 define g := f + 1 define h := 3
        lemma a let h : real show g + h > h
        lemma b show g > f"""
    Path("a.whp").write_text(text)
    out = whp("latex", "a.whp::a", "a.whp::b", "--jobs", 1).out
    assert re.findall(r"(\w) :=", out) == ["f", "g"]


def test_what_is_not_proved_is_marked():
    text = """
        lemma fine show 1 < 2
        lemma wrong let x : real show x > 0
        axiom cited let x : real show x <= abs(x)
        lemma leans show 1 < 2 proof sorry qed
        lemma empty let x : real assume x < x show x > 0
        lemma slip let x : real show x < x + 2 proof calc x < x + 3
          <= x + 2 qed
        lemma hasty let x : real show x < 1 proof case x > 0 case x <= 0 qed"""
    ran = latex(text, "--proof")
    assert ran.status == 1
    assert re.findall(r"\\begin\{lemma\}.*?(?:not proved: (\w+))?\}*\]", ran.out) == [
        *("", "refuted", "conditional", "vacuous", "open", "refuted")
    ]
    assert "axiom, not proved" in ran.out
    assert r"\le x + 2. && \text{\textbf{false}}" in ran.out
    assert ran.out.count("[Attempted proof]") == 3
    assert "This proves" not in ran.out
    assert "immediate" not in ran.out


def test_every_kind_of_step_is_worded():
    names = ("pac_bayes_realizable", "quantifier_reversal", "exponentiated_gradient_regret")
    out = whp("latex", *names, "reversal_by_level", "--proof").out
    for words in (
        *("Case 2.", "Fix ", "Suppose that", "As the witness, take", "we can choose", "Claim~1"),
        *("We use induction on", "by the induction hypothesis", "By a union bound", r"\tag{a}"),
        *("It remains to apply", "Consider a draw", r"\textup{(A1)}", "Define"),
    ):
        assert words in out


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ("(a ==> b) ==> c", r"If $(a \implies b)$, then"),
        ("a and (b or c)", r"$a$ and $(b\text{ or }c)$"),
        ("(forall x : real, a) or b", r"$(\forall x \in \mathbb{R},\; a)$ or"),
        ("(forall x : real, a ==> b) ==> c", r"If $(\forall x \in \mathbb{R},\; a \implies b)$,"),
        ("a ==> b ==> c", "If $a$, then, if $b$, then"),
    ],
)
def test_a_sentence_keeps_the_scope_of_each_connective(claim, words):
    (theorem,) = parse(f"lemma t let a, b, c : bool show {claim}", "t").items
    out = " ".join(written(statement(Passage(theorem), Options())).split())
    assert words.lower() in out.lower()


def test_a_reason_with_only_says_so():
    text = "lemma t let x : real assume h: x > 1 show x > 0 proof have x > 0 by only h qed"
    assert "By (A1) alone, $x > 0$." in latex(text, "--proof").out


def test_a_notation_holds_where_it_is_written():
    text = r"""
        # notation: rate = \eta
        # notation: bound = B_{#1}
        define bound(n : nat) := n + 1
        lemma a let rate : real  # notation: rate = \gamma
          show rate < rate + bound(2)
        lemma b "# notation: rate = z" let rate : real show rate <= rate"""
    out = latex(text).out
    assert r"\gamma < \gamma + B_{2}" in out
    assert r"\eta \le \eta" in out
    assert r"\rho \le \rho" in latex(text, "--notation", r"rate=\rho").out


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("lemma a show x > 0", (1, 14)),
        ("define f := y", (1, 13)),
        ("lemma a show 1 <", (1, 17)),
        ("lemma a show 1 < 2\n# notation: x = \\input{a}", (2, 13)),
        ("# notation: x\nlemma a show 1 < 2", (1, 13)),
    ],
)
def test_bad_input_is_an_error_with_its_place(text, place):
    ran = latex(text, "--json")
    assert (ran.status, ran.places, ran.json["latex"]) == (2, [("a.whp", *place)], None)


@pytest.mark.also_spawned
def test_json_has_the_text_and_the_verdicts():
    ran = whp("latex", "markov", "--json")
    assert (ran.json["format"], ran.verdicts) == (1, [("markov", "proved")])
    assert ran.json["latex"] == whp("latex", "markov").out


def test_a_notation_for_a_name_that_is_not_there_is_an_error():
    ran = whp("latex", "pac_bayes_agnostic", "--notation", "emprical=L")
    assert (ran.status, ran.out) == (2, "")
    assert "did you mean `empirical`?" in ran.err


@pytest.mark.parametrize(
    ("steps", "fault"),
    [
        ("show x <= x + 1 proof case x > 2 case x < 0 qed", "That the cases are exhaustive"),
        ("show x <= x + 1 proof have x > 0 qed", "This step"),
    ],
)
def test_a_failed_step_is_marked_once_and_for_what_it_is(steps, fault):
    out = latex(f"lemma a let x : real {steps}", "--proof").out
    assert re.findall(r"\\textbf\{\[(.*) is false", out) == [fault]
