"""import-linter finds cycles among siblings, but not those through a package's `__init__`."""

from graphlib import TopologicalSorter

import grimp


def test_no_module_imports_itself_through_others():
    graph = grimp.build_graph("crawlerhub", cache_dir=None)
    modules = graph.modules
    imports = {name: graph.find_modules_directly_imported_by(name) for name in modules}
    assert modules <= set(TopologicalSorter(imports).static_order())
