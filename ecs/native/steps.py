"""Steps: functions that are compiled into each kernel that calls them.

numba would optimise each one alone and make machine code for it, which nothing ever runs. It would
also compile one again for each constant that it is called with. Here it does neither.
"""

from typing import Any

import numpy as np
from numba.core import codegen, compiler, registry, types


class Step(registry.CPUDispatcher):  # type: ignore[misc]
    """Called from Python, a step runs as plain Python."""

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        own = {"_nrt": False, "no_cpython_wrapper": True}
        super().__init__(function, {}, options | own, _StepCompiler)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.py_func(*map(_widened, arguments), **named)

    def get_call_template(self, arguments: Any, named: Any) -> Any:
        general = {name: _general(kind) for name, kind in named.items()}
        return super().get_call_template(tuple(map(_general, arguments)), general)

    def add_overload(self, result: Any) -> None:
        self.overloads[tuple(result.signature.args)] = result


def _widened(value: Any) -> Any:
    return np.int64(value) if type(value) is int or isinstance(value, np.signedinteger) else value


def _general(kind: Any) -> Any:
    """LLVM folds constants and narrows integers again, once the step is inlined."""
    kind = types.unliteral(kind)  # type: ignore[attr-defined]
    return types.int64 if kind in types.signed_domain else kind


class _StepLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _StepCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        context = self.state.targetctx
        self.state.library = _StepLibrary(context.codegen(), function.__qualname__)
        self.state.flags.no_compile = True
        # numba finds a callee's code by its entry point. A step has none, so any object will do.
        result = super().compile_extra(function)._replace(entry_point=object())
        context.insert_user_function(result.entry_point, result.fndesc, [result.library])
        return result


#: These shape the code of every kernel, so every cache key must cover them.
STEP_RULES = (Step.__init__, Step.get_call_template, _StepCompiler.compile_extra)
