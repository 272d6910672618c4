"""One use of each command and interface, on an input of any size.

The benchmark times them. Run as a script, this tries each once, which checks an installation.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

_CALLS = """\
import whp
for line in open("lemmas.whp"):
    assert whp.verify(line).passed
"""
_BOUNDS = """\
import sympy, whp
gap, x = whp.bound("occam_agnostic_gap"), sympy.Symbol("x", positive=True)
for m in range(1, SIZE + 1):
    exact = float(gap.value(mass=0.5, m=m, delta=0.05))
    assert abs(gap.to_numpy()(mass=0.5, m=m, delta=0.05) - exact) < 1e-9
assert gap.to_sympy().free_symbols and whp.verify_sympy(sympy.log(x) < x).passed
"""


def lemmas(count: int, slack: int = 1) -> str:
    """One to a line, and no two alike."""
    return "".join(
        f"lemma t{n} let x : real assume x >= {n} show ln(1 + x) <= x + {slack}\n"
        for n in range(count)
    )


def prepare(folder: Path, size: int) -> dict[str, list[str]]:
    """Write the inputs there. Gives the arguments for Python of each use, which exits with 0."""
    files = {
        "lemmas.whp": lemmas(size),
        "edited.whp": lemmas(size, slack=0),
        "few.whp": lemmas(1 + size // 30),
        "paper.tex": "% whp: let x : (0, oo)\n"
        + "".join(f"\\[ \\ln(x + {n}) \\le x + {n} \\]\n" for n in range(size)),
        "runs.csv": "risk,m\n" + "".join(f"0.1,{100 + n}\n" for n in range(30 * size)),
        "calls.py": _CALLS,
        "bounds.py": _BOUNDS.replace("SIZE", str(size)),
    }
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    commands = {
        "verify": "lemmas.whp --jobs 1",
        "verify paper.tex": "",
        "verify --proofs": "proofs lemmas.whp --jobs 1",
        "import": "paper.tex",
        "show": "hoeffding",
        "list": "hoeffding" if size == 1 else "",
        "axioms": "",
        "derive": "hoeffding --solve eps" if size == 1 else "bernstein --solve eps",
        "eval": "kl_inverse(risk,ln(20)/m) --table runs.csv -o bounds.csv",
        "latex": "lemmas.whp",
        "export --sympy": "few.whp -o steps.py",
        "export --proof": "lemmas.whp -o proof.json",
        "recheck": "proof.json",
        "diff": "lemmas.whp edited.whp",
        "mutate": "few.whp",
        "simulate": f"hoeffding --trials {1000 * size} --plot rates.svg",
        "report": "few.whp -o page.html",
    }
    uses = {
        f"whp {name}": ["-m", "whp", *name.split(), *rest.split()]
        for name, rest in commands.items()
    }
    return uses | {
        "whp.verify": ["calls.py"],
        "whp.bound": ["bounds.py"],
        "pytest": ["-m", "pytest", "-q", "-p", "no:cacheprovider", "lemmas.whp"],
    }


def main() -> int:
    failed = False
    with tempfile.TemporaryDirectory() as folder:
        for name, arguments in prepare(Path(folder), 1).items():
            command = [sys.executable, *arguments]
            ran = subprocess.run(command, cwd=folder, capture_output=True, check=False)
            said = (ran.stdout + ran.stderr).decode(errors="replace")
            print(f"{name}: failed\n{said}" if ran.returncode else f"{name}: ok", flush=True)
            failed |= ran.returncode != 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
