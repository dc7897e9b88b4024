"""Cycles in a directed graph."""

from collections import deque
from collections.abc import Iterable, Iterator

Successors = dict[str, list[str]]


def find_cycles(edges: Iterable[tuple[str, str]]) -> list[list[str]]:
    """List enough cycles to show every node that lies on one, each as short as it can be for that node.

    A graph can hold more cycles than anyone could list. Each node of a cycle leads to the next, and the last
    to the first.
    """
    successors: Successors = {}
    for source, target in sorted(set(edges)):
        if source != target:
            successors.setdefault(source, []).append(target)
            successors.setdefault(target, [])
    cycles = []
    for component in _strongly_connected_components(successors):
        if len(component) < 2:
            continue
        unseen = set(component)
        for node in sorted(unseen):
            if node in unseen:
                cycle = _shortest_cycle(node, successors, component)
                unseen.difference_update(cycle)
                first = cycle.index(min(cycle))
                cycles.append(cycle[first:] + cycle[:first])
    return sorted(cycles)


def _strongly_connected_components(successors: Successors) -> Iterator[set[str]]:
    """Yield the components by Kosaraju's algorithm, without recursion, as chains of imports can be long."""
    finished, visited = [], set()
    stack: list[tuple[str | None, Iterator[str]]] = [(None, iter(successors))]
    while stack:
        step = next((node for node in stack[-1][1] if node not in visited), None)
        if step is not None:
            visited.add(step)
            stack.append((step, iter(successors[step])))
        elif (done := stack.pop()[0]) is not None:
            finished.append(done)
    predecessors: Successors = {node: [] for node in successors}
    for source, targets in successors.items():
        for target in targets:
            predecessors[target].append(source)
    for start in reversed(finished):
        component, pending = set(), [start]
        while pending:
            if (node := pending.pop()) in visited:
                visited.remove(node)
                component.add(node)
                pending += predecessors[node]
        yield component


def _shortest_cycle(start: str, successors: Successors, component: set[str]) -> list[str]:
    came_from: dict[str, str] = {}
    queue = deque([start])
    while start not in came_from:
        node = queue.popleft()
        for step in successors[node]:
            if step in component and step not in came_from:
                came_from[step] = node
                queue.append(step)
    cycle = [came_from[start]]
    while cycle[-1] != start:
        cycle.append(came_from[cycle[-1]])
    return cycle[::-1]
