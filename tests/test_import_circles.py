"""No files import each other in a circle, even from inside a function."""

from graphlib import CycleError, TopologicalSorter

import grimp
import pytest


def order_of_import(graph):
    """To import a module also runs each package above it, unless the importer is in that package."""
    order = TopologicalSorter()
    for module in graph.modules:
        for imported in graph.find_modules_directly_imported_by(module):
            order.add(module, imported)
            package = imported
            while (package := package.rpartition(".")[0]) and not f"{module}.".startswith(f"{package}."):
                order.add(module, package)
    return list(order.static_order())


def test_the_files_have_an_order_and_one_import_upwards_would_spoil_it():
    graph = grimp.build_graph("asrcoref", cache_dir=None)
    order = order_of_import(graph)
    assert order.index("asrcoref.core.document") < order.index("asrcoref.cli")
    graph.add_import(importer="asrcoref.core.annotation", imported="asrcoref.core.document")
    with pytest.raises(CycleError):
        order_of_import(graph)
