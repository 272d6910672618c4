"""Imports go one way and take no private name, and only `gate` may call the kernel's `recall`."""

import ast
import re
import sys
from pathlib import Path

import pytest

import whp

PACKAGE = Path(whp.__file__).parent
BELOW_CHECK = {
    "terms",
    "kernel",
    "proofs",
    "gate",
    "results",
    "syntax",
    "elaborate",
    "evaluate",
    "prove",
    "refute",
}
MAY_IMPORT = {
    "terms": set(),
    "kernel": {"terms"},
    "results": {"terms"},
    "syntax": {"results"},
    "elaborate": {"syntax", "terms", "results"},
    "evaluate": {"terms"},
    "prove": {"kernel", "terms", "evaluate"},
    "refute": {"evaluate", "terms", "results"},
    "proofs": {"kernel", "terms"},
    "gate": {"kernel", "terms", "results", "elaborate", "evaluate"},
    "check": BELOW_CHECK,
    "workbench": BELOW_CHECK | {"check"},
    "render": {"results", "terms", "syntax"},
    "recheck": set(),
    "cli": {"check", "recheck", "workbench", "render", "results", "__version__"},
    "__main__": {"cli"},
    "pytest_plugin": {"api", "cli"},
    "api": BELOW_CHECK - {"kernel", "prove", "refute", "proofs", "gate"}
    | {"check", "workbench", "render"},
    "__init__": {"api"},
}
# A proof may cite an axiom, so the elaborator has to know their names.
EXCEPTIONS = {"elaborate": {"whp.kernel.axioms.AXIOMS", "whp.kernel.axioms.SCHEMAS"}}
ONLY_FLINT = {"terms", "kernel", "evaluate"}


def imported(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{'.' * node.level}{node.module}.{alias.name}" for alias in node.names)


def faults(layer, text):
    tree = ast.parse(text)
    for name in imported(tree):
        top, inner, *_ = [*name.split("."), ""]
        if layer == "recheck":  # it runs copied out, so it imports its own files by one dot
            if name.startswith("..") or (top and top not in sys.stdlib_module_names):
                yield f"import of {name}"
        elif not top:
            yield f"relative import of {name}"
        elif top == "whp":
            if inner not in {layer, *MAY_IMPORT[layer]} and name not in EXCEPTIONS.get(layer, ()):
                yield f"import of {name}"
            elif re.search(r"\._[^_]", name):
                yield f"import of the private {name}"
        elif layer in ONLY_FLINT and top != "flint" and top not in sys.stdlib_module_names:
            yield f"outside library {top}"
    if layer in ("kernel", "recheck"):
        return
    private = {"_conclude"} if layer == "gate" else {"_conclude", "recall"}
    private |= {"trust"} if layer in ("prove", "refute") else set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and node.attr in private:
            yield f"use of {node.attr}"
        elif isinstance(node, ast.alias) and node.name in {*private, "*"}:
            yield f"import of {node.name}"


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_a_layer_keeps_to_its_row(layer):
    files = [*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/**/*.py")]
    assert files
    found = {file.name: list(faults(layer, file.read_text(encoding="utf-8"))) for file in files}
    assert {name: listed for name, listed in found.items() if listed} == {}


def test_every_layer_has_a_row():
    layers = {file.relative_to(PACKAGE).parts[0] for file in PACKAGE.rglob("*.py")}
    assert {layer.removesuffix(".py") for layer in layers} == set(MAY_IMPORT)


@pytest.mark.parametrize(
    ("layer", "text"),
    [
        ("kernel", "from whp.prove import logic"),
        ("render", "def f():\n  import whp.kernel.rules"),
        ("cli", "from whp import kernel"),
        ("cli", "from whp.render.json.document import _error"),
        ("recheck", "from whp.recheck import terms"),
        ("recheck", "from ..terms import term"),
        ("recheck", "import flint"),
        ("kernel", "from whp.recheck import rules"),
        ("terms", "import sympy"),
        ("terms", "from ..kernel import rules"),
        ("prove", "from whp.kernel.rules import recall as r"),
        ("prove", "from whp.kernel import rules\nrules.recall(x, [])"),
        ("prove", "from whp.kernel import rules\nrules.trust('n', x)"),
        ("check", "from whp.kernel.rules import recall"),
        ("gate", "from whp.prove import logic"),
        ("gate", "from whp.kernel.rules import _conclude"),
    ],
)
def test_a_breach_is_noticed(layer, text):
    assert list(faults(layer, text))
