"""The one place that turns evidence into a verdict. It never searches.

`verdicts.judge` takes an elaborated statement and `evidence`, from a search or from a stored
proof. It believes none of it: `places` says what each step has to show and may assume, and a
theorem of the kernel or a certified world must fit that exactly. All else is `open`.
"""
