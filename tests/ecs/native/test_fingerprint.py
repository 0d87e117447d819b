import sys
from types import ModuleType

import numpy as np
import pytest

from townsfolk.ecs.native.compiler import inline, kernel
from townsfolk.ecs.native.fingerprint import fingerprint

HEAD = "import enum, numba, numpy as np\nfrom collections import namedtuple\n"


def defined(source):
    module = ModuleType("example")
    vars(module).update(inline=inline, kernel=kernel, other=ModuleType("other"))
    exec(HEAD + source, vars(module))
    return module.f


@pytest.mark.parametrize(
    ("source", "one", "other"),
    [
        ("def f(x): return x + {}", "1", "1.0"),
        ("def f(x, by={}): return x + by", "1", "2"),
        ("A = {}\ndef f(x): return [A for _ in x]", "(1, 2)", "(2, 1)"),
        ("A = np.arange(5000); A[2500] = {}\ndef f(x): return A[x]", "1", "2"),
        ("A = np.{}(0)\ndef f(): return A", "int32", "float32"),
        ("A = np.{}\ndef f(x): return A(x)", "int32", "float32"),
        ("A = enum.IntEnum('A', '{}')\ndef f(): return A.a", "a b", "b a"),
        ("A = namedtuple('A', '{}')\ndef f(): return A(1, 2).a", "a b", "b a"),
        ("other.A = {}\ndef f(): return other.A", "1", "2"),
        ("other.A = {}\ndef f():\n alias = other\n return alias.A", "1", "2"),
        ("f = (lambda n: lambda x: x + n)({})", "1", "2"),
        ("g = numba.njit(lambda: {})\ndef f(): return g()", "1", "2"),
        ("g = numba.njit(fastmath={})(lambda: 1)\ndef f(): return g()", "True", "False"),
        ("g = numba.vectorize(lambda x: x + {})\ndef f(x): return g(x)", "1", "2"),
        ("@inline\ndef g(x): return f(x - {})\n@kernel\ndef f(x): return g(x)", "1", "2"),
        ("{}def f(): raise ValueError", "", "\n"),
    ],
)
def test_what_changes_the_compiled_code_changes_the_fingerprint(source, one, other):
    first, again, second = (fingerprint(defined(source.format(v))) for v in (one, one, other))
    assert first == again != second


def test_a_kernel_that_has_no_file_runs_without_a_cache(monkeypatch):
    monkeypatch.setitem(sys.modules, "example", ModuleType("example"))
    assert defined("@kernel\ndef f(x): return x.sum()")(np.ones(3)) == 3
