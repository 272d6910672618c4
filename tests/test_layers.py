"""Imports go one way, in no circle, and take no private name. Only `gate` may call `recall`."""

import ast
import re
import sys
from graphlib import CycleError, TopologicalSorter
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
    "paper",
    "elaborate",
    "evaluate",
    "numeric",
    "prove",
    "refute",
}
MAY_IMPORT = {
    "terms": set(),
    "kernel": {"terms"},
    "results": {"terms"},
    "syntax": {"results"},
    "paper": {"syntax", "results"},
    "elaborate": {"syntax", "terms", "results"},
    "evaluate": {"terms"},
    "numeric": {"terms", "evaluate", "results"},
    "prove": {"kernel", "terms", "evaluate"},
    "refute": {"numeric", "evaluate", "terms", "results"},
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
        ("gate", "from whp.numeric import balls"),
        ("evaluate", "from whp.numeric.walk import Walk"),
        ("gate", "from whp.kernel.rules import _conclude"),
    ],
)
def test_a_breach_is_noticed(layer, text):
    assert list(faults(layer, text))


def circle(texts):
    """Some files or folders of one folder that import each other, or None. Keys are paths.

    Every circle among modules shows as one of these, in the innermost folder that holds them all.
    An import counts wherever it stands, in a function or under `TYPE_CHECKING`.
    """
    modules = {path.with_suffix("").parts: text for path, text in texts.items()}
    graph = TopologicalSorter()
    for module, text in modules.items():
        for name in imported(ast.parse(text)):
            if (other := home(name, module, modules)) not in (None, module):
                depth = next(at for at, part in enumerate(module) if part != other[at])
                graph.add("/".join(module[: depth + 1]), "/".join(other[: depth + 1]))
    try:
        graph.prepare()
    except CycleError as error:
        return sorted(set(error.args[1]))
    return None


def home(name, importer, modules):
    """The module of whp that an imported name comes from."""
    top, *parts = name.replace(".None.", ".").split(".")
    if top not in ("whp", ""):
        return None
    parts = tuple(parts) if top else (*importer[:-1], *parts)
    starts = (parts[:count] for count in range(len(parts), -1, -1))
    return next(x for start in starts for x in (start, (*start, "__init__")) if x in modules)


def test_no_imports_go_in_a_circle():
    files = PACKAGE.rglob("*.py")
    assert circle({f.relative_to(PACKAGE): f.read_text(encoding="utf-8") for f in files}) is None


@pytest.mark.parametrize(
    ("texts", "found"),
    [
        ({"a/x": "from whp.a import y", "a/y": "def f():\n from whp.a.x import g"}, "a/x a/y"),
        ({"x": "import whp.y", "y": "if TYPE_CHECKING:\n from whp.x import T"}, "x y"),
        ({"a/x": "import whp.b.x", "a/y": "", "b/x": "", "b/y": "import whp.a.y"}, "a b"),
        ({"a/__init__": "import whp.a.x", "a/x": "from whp.a import f"}, "a/__init__ a/x"),
        ({"a/x": "from . import y", "a/y": "from .x import f"}, "a/x a/y"),
    ],
)
def test_a_circle_is_noticed(texts, found):
    assert circle({Path(f"{name}.py"): text for name, text in texts.items()}) == found.split()
