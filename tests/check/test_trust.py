from command_line import whp

from whp.kernel import axioms, rules
from whp.terms.build import TRUE
from whp.terms.definitions import DEFINITIONS


def groups():
    listed = whp("axioms", "--json").json["trusted"]
    return {group["key"]: {item["name"]: item for item in group["items"]} for group in listed}


def test_all_that_the_kernel_holds_is_listed_with_its_meaning():
    found = groups()
    assert set(found["axioms"]) == set(axioms.AXIOMS)
    assert set(found["schemas"]) == set(axioms.SCHEMAS)
    assert {name.partition("(")[0] for name in found["definitions"]} == set(DEFINITIONS)
    assert {"assume", "certify", "trust", "recall"} <= set(found["rules"])
    assert {"Combine", "Ball"} <= set(found["certificates"])
    assert all(i["meaning"] or i["formula"] for items in found.values() for i in items.values())


def test_a_new_rule_or_axiom_shows_by_itself(monkeypatch):
    def guess():
        """Anything at all."""

    guess.__module__ = rules.__name__
    monkeypatch.setattr(rules, "guess", guess, raising=False)
    monkeypatch.setitem(axioms.AXIOMS, "novel", axioms.Axiom("Brand new.", (), TRUE, TRUE))
    text = whp("axioms").out
    assert "  guess\n      Anything at all.\n" in text
    assert "  novel\n      Brand new.\n        true\n" in text
