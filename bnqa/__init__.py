"""Bangla QA and query-based summary datasets, from Python. docs/python.md is the manual.

The public names load on first use, from `flows.api`. This package's modules are what every other
part stands on: Bangla text, records, settings, the store and metrics.
"""

__version__ = "0.4.0"
__all__ = [
    "Answer",
    "Labeller",
    "UserError",
    "WorkspaceReader",
    "evaluate",
    "load_labeller",
    "open_workspace",
]

TYPE_CHECKING = False  # type checkers take it for typing's, which is slow to import
if TYPE_CHECKING:
    from bnqa.errors import UserError
    from flows.api.labeller import Answer, Labeller, load_labeller
    from flows.api.scores import evaluate
    from flows.api.workspace import WorkspaceReader, open_workspace
else:
    _MODULES = {
        "UserError": "bnqa.errors",
        "evaluate": "flows.api.scores",
        **dict.fromkeys(("Answer", "Labeller", "load_labeller"), "flows.api.labeller"),
        **dict.fromkeys(("WorkspaceReader", "open_workspace"), "flows.api.workspace"),
    }

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module 'bnqa' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(_MODULES[name]), name)

    def __dir__():
        return [*__all__, "__version__"]
