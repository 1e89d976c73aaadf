"""The package's stubs and docstrings say what is really there."""

import ast
import inspect
from pathlib import Path

import loup as package
from loup import _core


def public(names):
    return {name for name in names if not name.startswith("_")}


def test_the_stub_has_the_names_of_the_compiled_module():
    stub = ast.parse(Path(_core.__file__).with_name("_core.pyi").read_text())
    defined = {node.name: node for node in stub.body if hasattr(node, "name")}
    assert set(defined) == public(vars(_core))
    for name, node in defined.items():
        if isinstance(node, ast.ClassDef):
            methods = [item.name for item in node.body if isinstance(item, ast.FunctionDef)]
            assert public(methods) == public(vars(getattr(_core, name))), name


def test_all_that_is_public_has_a_docstring():
    for name in package.__all__:
        item = getattr(package, name)
        assert item.__doc__, name
        for member in public(dir(item)) if inspect.isclass(item) else ():
            own = inspect.getattr_static(item, member)
            if inspect.isfunction(own) or isinstance(own, (property, classmethod)):
                assert inspect.getdoc(getattr(item, member)), f"{name}.{member}"
