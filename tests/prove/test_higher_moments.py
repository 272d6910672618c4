"""A higher moment gives the lower ones, and never the other way round."""

from command_line import verify

MOMENTS = """
context
  let X : space, D : dist(X), f : X -> real
  lemma mean assume integrable[x ~ D](f(x)^2) show integrable[x ~ D](f(x))
  lemma second assume integrable[x ~ D](f(x)^4) show integrable[x ~ D](f(x)^2)
  lemma fourth assume integrable[x ~ D](f(x)^2) show integrable[x ~ D](f(x)^4)
end
"""


def test_moments_go_down_only(tmp_path):
    (file := tmp_path / "a.whp").write_text(MOMENTS)
    verdicts = dict(verify(file, "--jobs", 1).verdicts)
    assert verdicts["mean"] == verdicts["second"] == "proved"
    assert verdicts["fourth"] in ("open", "refuted")
