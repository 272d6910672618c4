import pytest
from claims import marked_error, module_of

from whp.results.source import InputError
from whp.terms.printing import show

BASE = """
# The unit.
define unit := 1
define double(x : real) := 2 * x * unit  # twice as much
define spare := 3
routine lemma basic show true
lemma shared show true
"""

NESTED = """
context
  let X : space, D : dist(X)
  # It must be large.
  let a : real

  context
    assume large: a > double(1)
    define half := a / 2

    # Halving helps.
    theorem inner "A title" expect proved
      let b : real
      show half + b < a + b
      proof
        conclude by large, shared, mean_linear, shared
      qed
  end

  define later := a
  theorem outer show later = a
end
theorem last let a : nat show a >= 0
"""


def claim(module, name):
    return show(module.statement(name).claim.formula)


def test_a_context_lends_its_premises_until_its_end():
    module = module_of(NESTED, module_of(BASE))
    assert module.errors() == []
    assert [each.name for each in module.headings] == ["inner", "outer", "last"]
    assert [len(module.statement(each.name).premises) for each in module.headings] == [4, 2, 1]
    assert claim(module, "inner") == "a/2 + b < a + b"
    assert module.definitions == ()


def test_later_imports_hide_earlier_ones_and_the_file_hides_all():
    one, two = (module_of(f"define k := {k} lemma fact show true") for k in (1, 2))
    text = "theorem above show k = 0 define k := 3 lemma fact show true theorem below show k = 0"
    module = module_of(text, one, two)
    assert (claim(module, "above"), claim(module, "below")) == ("2 = 0", "3 = 0")
    assert [module.resolve("fact", each) for each in ("above", "fact", "below")] == [
        two,
        two,
        module,
    ]
    assert module.resolve("nothing", "below") is None


def test_a_file_that_two_imports_share_hides_neither():
    base = module_of("define k := 1 define j := k")
    left, right = module_of("define k := 2", base), module_of("define other := 0", base)
    assert claim(module_of("theorem t show k = j", left, right), "t") == "2 = 1"


def test_cited_lists_each_lemma_once():
    assert module_of(NESTED, module_of(BASE)).cited("inner") == ["shared"]


def test_routine_lemmas_come_oldest_first_and_only_from_above():
    base = module_of(BASE)
    text = "routine lemma one show true routine lemma two show true routine lemma three show true"
    module = module_of(text, base, module_of("define z := 0", base))
    assert [each.routine for each in module.imported] == [["basic"], []]
    assert module.routine_above("two") == ["one"]


def test_a_statement_can_be_read_without_its_broken_proof():
    module = module_of("theorem t show true proof conclude by nothing qed")
    assert module.statement("t", with_proof=False).proof is None
    with pytest.raises(InputError, match="unknown fact"):
        module.statement("t")


def test_errors_lists_each_fault_once_and_spares_the_rest():
    module = module_of(
        "define bad := nope\ntheorem u show bad = 1\ntheorem v show true\ntheorem w show 1"
    )
    assert [error.span.line for error in module.errors()] == [1, 4]
    assert claim(module, "v") == "true"


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("theorem t show true lemma @t show false", "already has"),
        ("define k := 1 define @k := 2", "already has"),
        ("theorem t show @k = 1 define k := 1", "move its `define`"),
        ("define kappa := 1 theorem t show @kapa = 1", "did you mean `kappa`?"),
        ("context let x : @nope end", "unknown type"),
        ("context theorem t show true define k := @nope end", "unknown name"),
        ("context let x : real end theorem t show @x = 1", "unknown name"),
    ],
)
def test_a_fault_in_a_file(text, advice):
    assert advice in str(marked_error(text))


def test_a_long_chain_of_defines_needs_no_deep_stack():
    lines = [f"define d{k + 1} := d{k}" for k in range(2000)]
    module = module_of("\n".join(["define d0 := 7", *lines, "theorem t show d2000 = 0"]))
    assert claim(module, "t") == "7 = 0"


def test_standalone_folds_in_contexts_and_the_defines_that_are_used():
    base = module_of(BASE)
    module = module_of(NESTED, base)
    text = module.standalone("inner")
    assert text.splitlines() == [
        "# The unit.",
        "define unit := 1",
        "",
        "define double(x : real) := 2 * x * unit  # twice as much",
        "",
        "# Halving helps.",
        'theorem inner "A title" expect proved',
        "  let X : space, D : dist(X)",
        "  # It must be large.",
        "  let a : real",
        "  assume large: a > double(1)",
        "  define half := a / 2",
        "  let b : real",
        "  show half + b < a + b",
        "  proof",
        "    conclude by large, shared, mean_linear, shared",
        "  qed",
    ]
    assert base.standalone("double") == text[: text.index("\n# Halving")]
    for name in ("inner", "outer", "last"):
        copy = module_of(module.standalone(name), base)
        assert copy.statement(name).formula is module.statement(name).formula


def test_standalone_keeps_the_meaning_when_two_defines_share_a_name():
    base = module_of(BASE)
    module = module_of("define unit := 5 theorem t show double(unit) = 0", base)
    assert claim(module_of(module.standalone("t"), base), "t") == claim(module, "t")
