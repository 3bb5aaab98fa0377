#!/usr/bin/env python3
"""Trains the ranker on the files that `clang-repair-bench mine` dumps.

Each example is the candidates of one line, of which one is the maintainers'
edit. A model adds a term to the logarithm of each candidate's prior, and is
fitted to give that edit the highest share of the line (a softmax loss).

It first fits both kinds of model without every fourth project, and prints how
they rank the fixes of those. It then fits the trees on all projects.

Needs Debian's python3-xgboost and python3-scipy.
"""

import argparse
import json
from array import array
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

import numpy as np
import scipy.optimize
import scipy.sparse
import xgboost

Vector = Any
LOG_PRIOR = "scorer.log-prior"


@dataclass
class Examples:
    """A row for each candidate. Those of one line are adjacent."""

    sizes: Any
    log_prior: Vector
    weight: Vector
    right: Vector
    line: Vector

    def starts(self) -> Vector:
        return np.flatnonzero(np.diff(self.line, prepend=-1))

    def spread(self, by_line: Vector) -> Vector:
        return np.repeat(by_line, np.diff(self.starts(), append=len(self.line)))

    def where(self, kept: Vector) -> "Examples":
        return Examples(
            self.sizes[kept],
            self.log_prior[kept],
            self.weight[kept],
            self.right[kept],
            self.line[kept],
        )

    def loss_and_shares(self, term: Vector) -> tuple[float, Vector, Vector]:
        """The loss, and each row's share of its line and of its right rows."""
        starts, score = self.starts(), self.log_prior + term
        top = self.spread(np.maximum.reduceat(score, starts))
        mass = self.weight * np.exp(score - top)
        of_all = np.add.reduceat(mass, starts)
        of_right = np.add.reduceat(mass * self.right, starts)
        return (
            float(np.sum(np.log(of_all / of_right))),
            mass / self.spread(of_all),
            mass * self.right / self.spread(of_right),
        )

    def ranks(self, term: Vector) -> Vector:
        starts, score = self.starts(), self.log_prior + term
        best = np.maximum.reduceat(np.where(self.right, score, -np.inf), starts)
        ahead = self.weight * (score > self.spread(best))
        return 1 + np.add.reduceat(ahead, starts)


def read(paths: list[Path]) -> tuple[Examples, list[str], Vector]:
    """The examples, the name of each column, and the project of each row."""
    columns: dict[str, int] = {}
    values, indices, ends = array("f"), array("i"), [0]
    rows: list[tuple[float, float, bool, int, int]] = []
    for project, path in enumerate(paths):
        with path.open() as lines:
            for text in lines:
                line = len(rows)
                for candidate in json.loads(text)["candidates"]:
                    sizes: dict[str, float] = {}
                    for name, size in candidate["facts"]:
                        sizes[name] = sizes.get(name, 0) + size
                    for name, size in sizes.items():
                        indices.append(columns.setdefault(name, len(columns)))
                        values.append(size)
                    ends.append(len(values))
                    weight, right = candidate["weight"], candidate["right"]
                    rows.append((sizes[LOG_PRIOR], weight, right, line, project))
    matrix = scipy.sparse.csr_matrix((values, indices, ends))
    matrix.sort_indices()
    *fields, projects = map(np.array, zip(*rows))
    return Examples(matrix, *fields), list(columns), projects


def fit_log_linear(fitting: Examples) -> Callable[[Examples], Vector]:
    """A weight for each fact that holds, and one for the log of its size."""
    penalty = 2.0

    def features(some: Examples) -> Any:
        holds, logs = some.sizes.astype(float), some.sizes.astype(float)
        holds.data[:] = 1
        logs.data = np.arcsinh(logs.data) - np.arcsinh(1)
        logs.eliminate_zeros()
        return scipy.sparse.hstack([holds, logs], format="csr")

    matrix = features(fitting)

    def objective(weights: Vector) -> tuple[float, Vector]:
        loss, share, wanted = fitting.loss_and_shares(matrix @ weights)
        return (
            loss + penalty * weights @ weights,
            matrix.T @ (share - wanted) + 2 * penalty * weights,
        )

    found = scipy.optimize.minimize(
        objective,
        np.zeros(matrix.shape[1]),
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": 150},
    )
    return lambda some: features(some) @ found.x


def fit_trees(fitting: Examples, rounds: int) -> Any:
    def objective(term: Vector, _: Any) -> tuple[Vector, Vector]:
        _, share, wanted = fitting.loss_and_shares(term)
        return share - wanted, share * (1 - share)

    settings = {
        "tree_method": "hist",
        "max_bin": 32,
        "max_depth": 6,
        "eta": 0.12,
        "min_child_weight": 1,
        "lambda": 20,
        "colsample_bynode": 0.2,
        "base_score": 0,
        "seed": 1,
        "nthread": 1,
    }
    return xgboost.train(settings, xgboost.DMatrix(fitting.sizes), rounds, obj=objective)


def words_of(node: dict[str, Any], names: list[str]) -> list[str]:
    """A tree in the format of lib/rank/Ranker.h."""
    if "leaf" in node:
        return [f"{node['leaf']:.3f}"]
    children = {child["nodeid"]: child for child in node["children"]}
    absent = "?" if node["missing"] == node["yes"] else ""
    fact = names[int(node["split"][1:])]
    return [
        f"{fact}<{node['split_condition']:.9g}{absent}",
        *words_of(children[node["yes"]], names),
        *words_of(children[node["no"]], names),
    ]


def report(model: str, some: Examples, term: Vector) -> None:
    ranks = some.ranks(term)
    loss = some.loss_and_shares(term)[0] / len(ranks)
    counts = "".join(f"{np.sum(ranks <= worst):>9}" for worst in (1, 10, 100))
    print(f"{model:<16}{len(ranks):>6}{counts}{loss:>7.2f}", flush=True)


def compare(fitting: Examples, held_out: Examples, rounds: int) -> None:
    print(f"{'':<16} fixes    first   top 10  top 100   loss")
    report("the scorer", held_out, 0)
    report("log-linear", held_out, fit_log_linear(fitting)(held_out))
    trees = fit_trees(fitting, rounds)
    report("boosted trees", held_out, trees.predict(xgboost.DMatrix(held_out.sizes)))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("facts", nargs="+", type=Path, help="a file for each project")
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--trees", type=int, default=150, help="how many")
    options = parser.parse_args()

    examples, names, project = read(options.facts)
    if (held_out := project % 4 == 3).any():
        compare(examples.where(~held_out), examples.where(held_out), options.trees)
    trees = fit_trees(examples, options.trees).get_dump(dump_format="json")
    lines = ["\t".join(words_of(json.loads(tree), names)) for tree in trees]
    heading = "# Written by tools/train-ranker.py; see Ranker.h."
    options.output.write_text("\n".join([heading, *lines, ""]))


if __name__ == "__main__":
    main()
