"""Import ruamel's C parser without the rest of ruamel, which takes longer to import than a file takes to lint."""

import importlib
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from types import ModuleType
from typing import Any

from ruamel.yaml.error import MarkedYAMLError, YAMLError

_PACKAGE_NAME = "ruamel.yaml"
_ERROR_ONLY_MODULES = "reader scanner parser composer constructor emitter serializer representer".split()
"""The C extension imports each of these for one exception class, such as `ScannerError` from `scanner`."""


def import_minimal_ruamel() -> None:
    """Import the C parser. The rest of `ruamel.yaml` is imported on first use. Has no effect after any import of it.

    Call this only in the linter's own process: the C extension then raises substitutes for ruamel's exception
    classes, which the `except` clauses of another program would not match.
    """
    if _PACKAGE_NAME in sys.modules:
        return
    _register_lazy_package()
    stubs = {f"{_PACKAGE_NAME}.{name}": _create_error_stub(name) for name in _ERROR_ONLY_MODULES}
    sys.modules.update(stubs)
    try:
        importlib.import_module("_ruamel_yaml")
    finally:
        for name in stubs:
            del sys.modules[name]


def _register_lazy_package() -> None:
    """Register `ruamel.yaml`, and defer its `__init__.py` until a missing attribute is read.

    `importlib.util.LazyLoader` would run it as soon as a submodule is imported.
    """
    namespace = importlib.import_module("ruamel")
    spec = PathFinder.find_spec(_PACKAGE_NAME, namespace.__path__)
    if spec is None or spec.loader is None:
        raise ModuleNotFoundError(f"No module named {_PACKAGE_NAME!r}")
    loader = spec.loader
    package = module_from_spec(spec)

    def load_attribute(name: str) -> Any:
        del vars(package)["__getattr__"]
        loader.exec_module(package)
        return getattr(package, name)

    vars(package)["__getattr__"] = load_attribute
    vars(namespace)["yaml"] = package
    sys.modules[_PACKAGE_NAME] = package


def _create_error_stub(module_name: str) -> ModuleType:

    class_name = f"{module_name.capitalize()}Error"
    base_class = YAMLError if module_name == "reader" else MarkedYAMLError  # `ReaderError` has no marks.
    stub = ModuleType(module_name)
    setattr(stub, class_name, type(class_name, (base_class,), {}))
    return stub
