"""`whp.derive`."""

import pytest

import whp


def test_a_text_is_derived_from_and_the_result_verifies():
    derived = whp.derive("lemma t let x : real show 1 + x <= exp(x)", {"x": "-u"}, let="u : real")
    assert "show 1 - u <= exp(-u)" in str(derived) and "$$" in derived._repr_markdown_()
    assert whp.verify(derived.text).passed
    with pytest.raises(TypeError):
        bool(derived)


@pytest.mark.parametrize("options", [{"epz": 1}, {"tune": 3}, {"solve": ["m"]}, {"m": [1]}])
def test_a_bad_call_is_an_input_error(options):
    with pytest.raises(whp.InputError):
        whp.derive("hoeffding", **options)
