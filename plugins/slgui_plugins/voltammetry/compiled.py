"""The solver's time loop as machine code: compiled once for a processor, then loaded from disk.

Importing numba and waking its cache takes over a second, during which a window stands still. So
numba compiles kernel.py in a process of its own, and only LLVM's loader is needed here.
"""

import ctypes
import hashlib
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import numpy as np

from slgui.api import SolverError

WIDTH = 8
"""How many curves are solved at once."""

_SOURCES = ("compiled.py", "kernel.py", "lanes.py")
_SYMBOL = "slgui_march"
_loading = Lock()


def march(*arrays: np.ndarray) -> None:
    """`kernel.march`, on contiguous arrays. Other threads go on meanwhile."""
    with _loading:
        function = _loaded()[0]
    function(*(array.ctypes.data for array in arrays))


def object_code(source: str, name: str) -> bytes:
    """For this processor, from the LLVM code that holds the function `name`."""
    module = llvm.parse_assembly(source)
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name != name:
            value.linkage = "internal"
    module.get_function(name).name = _SYMBOL
    # Seen whole, the loop plainly raises nothing, so numba's handling of errors drops out.
    machine = _machine()
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(3))
    passes.getModulePassManager().run(module, passes)
    needed = [f.name for f in module.functions if f.is_declaration and f.name[:5] != "llvm."]
    assert not needed, f"the loop must stand alone, but calls {needed}"
    return machine.emit_object(module)


def _processor() -> tuple[str, str]:
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot tell on every system.
        features = ""
    return llvm.get_host_cpu_name(), features


def _machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(*_processor(), opt=3, jit=True)


@cache
def _loaded() -> tuple[Callable[..., None], Any]:
    """The function, and the engine whose memory holds it."""
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(_cached()))
    engine.finalize_object()
    prototype = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 5)
    return prototype(engine.get_function_address(_SYMBOL)), engine


def _cached() -> bytes:
    sources = [Path(__file__).with_name(name).read_bytes() for name in _SOURCES]
    key = repr((sources, llvmlite.__version__, llvm.get_process_triple(), _processor())).encode()
    path = Path(os.environ["NUMBA_CACHE_DIR"], f"solver-{hashlib.sha256(key).hexdigest()[:20]}")
    # The file starts with its checksum, since damaged or half-written code would crash.
    with suppress(OSError):
        saved = path.read_bytes()
        if saved[:32] == hashlib.sha256(saved[32:]).digest():
            return saved[32:]
    code = _compile()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(hashlib.sha256(code).digest() + code)
    return code


def _compile() -> bytes:
    done = subprocess.run(
        [sys.executable, "-P", "-m", f"{__package__}.kernel"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        check=False,
    )
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise SolverError(f"The solver could not be compiled ({cause}). Run 'slgui doctor'.")
    return done.stdout
