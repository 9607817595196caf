"""Trees for another checker, which knows no hints or slabs, and has costs of its own."""

from dataclasses import replace

from cubecut.exact.network_proofs.branch_and_bound.branching import Question, TreeSearch
from cubecut.exact.network_proofs.branch_and_bound.trees import Node
from cubecut.runtime.deadline import Deadline


def plain_trees(question: Question, corners_in_a_bound: int, deadline: Deadline) -> list[list[int]]:
    """One for each output of a network that is right."""
    plain, trees = replace(question, corners_in_a_bound=corners_in_a_bound), []
    for output in range(question.network.outputs):
        search = TreeSearch(plain, output, [Node(question.target.domain.whole.copy())])
        while not search.is_finished:
            search.advance(deadline)
        trees.append(search.root.entries())
    return trees
