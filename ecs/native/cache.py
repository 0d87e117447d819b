"""The disk cache of compiled kernels.

numba's own cache notices changes only in a kernel's own file. This one sees them in any file.
Each kernel has one file for each set of argument types and compiler settings. The
file starts with the kernel's `fingerprint`, and is replaced when that changes.
"""

import pickle
import sys
from functools import cache, partial
from pathlib import Path
from types import FunctionType
from typing import Any

import llvmlite
import numba
import numpy as np
from llvmlite import binding
from numba.core import caching, compiler, config, serialize
from numba.core.runtime import rtsys

from townsfolk.ecs.native.cache_files import store, stored
from townsfolk.ecs.native.fingerprint import closure_of, fingerprint
from townsfolk.ecs.native.steps import STEP_RULES
from townsfolk.ecs.native.struct_type import CODE_GENERATORS

VERSIONS = (sys.version, numba.__version__, llvmlite.__version__, np.__version__)
#: The settings of numba that change the compiled code.
_SETTINGS = (
    "BOUNDSCHECK",
    "DEBUGINFO_DEFAULT",
    "DEBUG_JIT",
    "DEBUG_NRT",
    "EXTEND_VARIABLE_LIFETIMES",
    "FULL_TRACEBACKS",
    "LLVM_REFPRUNE_FLAGS",
    "LLVM_REFPRUNE_PASS",
    "LOOP_VECTORIZE",
    "OPT",
    "SLP_VECTORIZE",
    "USING_SVML",
)


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """The cache of one kernel. numba calls `load_overload` before it compiles, and then saves."""

    def __init__(self, function: FunctionType, options: dict[str, Any]) -> None:
        self._function, self._options = function, options
        self._source = function.__code__.co_filename

    def has(self, signature: Any, context: Any) -> bool:
        return self._read(signature, context) is not None

    def load_overload(self, signature: Any, context: Any) -> Any:
        if (stored := self._read(signature, context)) is None:
            return None
        try:
            stored_signature, compiled = pickle.loads(stored)
        except Exception:
            # The file is damaged, or names a class that is gone. Unpickling can raise any
            # exception. In each case, compiling again is right.
            return None
        if stored_signature != signature:
            return None
        # numba would load all that it can compile with. Compiled code needs only its allocator.
        rtsys.initialize(context)
        return _rebuilt(context, *compiled)

    def save_overload(self, signature: Any, result: Any) -> None:
        # If the program has changed a constant, we cannot know which value each function was
        # compiled with. Such code must not reach another process, and nor must an address.
        if (header := self._header()) != self._header(True) or result.library.has_dynamic_globals:
            return
        symbols = [each.name for each in result.library.get_defined_functions()]
        # The annotated source is only for numba's `inspect_types`, and takes long to write.
        *reduced, environments = result._replace(type_annotation="")._reduce()
        # Each imports its module on loading, and one of numba's imports scipy. Most hold nothing.
        compiled = (symbols, *reduced, tuple(each for each in environments if each.consts))
        name = self._name(signature, result.codegen)
        store(self._source, name, header + serialize.dumps((signature, compiled)))

    def _read(self, signature: Any, context: Any) -> bytes | None:
        # This comes first even if there is no file: `save_overload` compares with it.
        header = self._header()
        for content in stored(self._source, self._name(signature, context.codegen())):
            if content.startswith(header):
                return content.removeprefix(header)
        return None

    def _header(self, fresh: bool = False) -> bytes:
        code = (self._function, self._options, CODE_GENERATORS, STEP_RULES, VERSIONS)
        return f"{fingerprint(code, fresh)}\n".encode()

    def _name(self, signature: Any, codegen: Any) -> str:
        function = self._function
        # Kernels that one function makes have the same name, and differ in their closures.
        identity = (function.__module__, function.__qualname__, closure_of(function))
        key = fingerprint((identity, signature, target(codegen)))
        return f"{Path(self._source).stem}.{function.__name__.strip('<>')}-{key[:24]}.kernel"


def _rebuilt(context: Any, symbols: list[str], library: Any, *rest: Any) -> Any:
    """numba would also read the kernel's bitcode, which only a kernel that calls it needs."""
    name, kind, (machine_code, bitcode) = library
    context.codegen()._engine._defined_symbols.update(symbols)
    without = (name, kind, (machine_code, binding.parse_assembly("").as_bitcode()))
    result = compiler.CompileResult._rebuild(context, without, *rest)
    result.library._get_module_for_linking = cache(partial(binding.parse_bitcode, bitcode))
    return result


def target(codegen: Any) -> Any:
    """What code is compiled for. Each target has its own files."""
    settings = [getattr(config, name, None) for name in _SETTINGS]
    return settings, sys.implementation.cache_tag, codegen.magic_tuple()
