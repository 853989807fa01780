"""Program embeddings from the literature, each fitted on the programs that are to be clustered."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import networkx
import numpy as np
import torch
from numpy.typing import NDArray

from rastaserver.languages.program import Program

_SIZE, _EPOCHS = 64, 40
_MIN_WORD_COUNT, _NEGATIVE_SAMPLE_COUNT, _SUBSAMPLING_THRESHOLD = 2, 5, 1e-3
_BATCH_SIZE, _LEARNING_RATE = 512, 0.025
_WALK_STEPS, _ANGLES = 5, np.linspace(0.01, 2.5, 25)


def doc2vec(programs: Sequence[Program]) -> NDArray[np.float32]:
    return _paragraph_vectors([[token.text for token in program.tokens] for program in programs])


def feather(programs: Sequence[Program]) -> NDArray[np.float32]:
    """Rozemberczki and Sarkar (2020): characteristic functions of log degree under random walks, averaged."""
    vectors = []
    for graph in map(_syntax_graph, programs):
        adjacency = networkx.to_scipy_sparse_array(graph)
        degrees = np.maximum(adjacency.sum(1), 1)[:, None]
        features = np.hstack([each(np.log1p(degrees) * _ANGLES) for each in (np.cos, np.sin)])
        means = []
        for _ in range(_WALK_STEPS):
            features = adjacency @ features / degrees
            means.append(features.mean(0))
        vectors.append(np.concatenate(means))
    return np.array(vectors - np.mean(vectors, 0), np.float32)


def gl2vec(programs: Sequence[Program]) -> NDArray[np.float32]:
    """Chen and Koga (2019): doc2vec over a graph's rooted subgraphs, and over its line graph's."""
    graphs, lines = [_syntax_graph(program) for program in programs], []
    for graph in graphs:
        lines.append(networkx.line_graph(graph))
        labels = {edge: str(sorted(graph.nodes[end]["label"] for end in edge)) for edge in lines[-1]}
        networkx.set_node_attributes(lines[-1], labels, "label")
    return np.hstack([_paragraph_vectors([_subgraphs(each) for each in group]) for group in (graphs, lines)])


def _syntax_graph(program: Program) -> Any:
    graph, pending = networkx.Graph(), [(tree.root_node, -1) for tree in program.syntax.trees]
    while pending:
        node, parent = pending.pop()
        graph.add_node(number := len(graph), label=node.type)
        graph.add_edges_from([(parent, number)] * (parent >= 0))
        pending += [(child, number) for child in node.named_children if not child.is_extra]
    return graph


def _subgraphs(graph: Any) -> list[str]:
    hashes = networkx.weisfeiler_lehman_subgraph_hashes(
        graph, node_attr="label", iterations=2, include_initial_labels=True
    )
    return [each for own in hashes.values() for each in own]


def _paragraph_vectors(documents: list[list[str]]) -> NDArray[np.float32]:
    """Le and Mikolov (2014): PV-DBOW, with negative sampling and subsampling of frequent words."""
    counts = Counter(word for words in documents for word in words)
    word_ids = {word: index for index, word in enumerate(counts) if counts[word] >= _MIN_WORD_COUNT}
    pairs = [
        (row, word_ids[word]) for row, words in enumerate(documents) for word in words if word in word_ids
    ]
    document_ids, targets = torch.tensor(pairs).T
    frequencies = torch.bincount(targets) / len(targets)
    rarity = _SUBSAMPLING_THRESHOLD / frequencies[targets]
    generator = torch.Generator().manual_seed(0)
    vectors = (torch.rand(len(documents), _SIZE, generator=generator) - 0.5) / _SIZE
    word_vectors = torch.zeros(len(frequencies), _SIZE)
    labels = torch.tensor([1.0] + [0.0] * _NEGATIVE_SAMPLE_COUNT)
    for learning_rate in np.linspace(_LEARNING_RATE, 0, _EPOCHS, endpoint=False).tolist():
        order = torch.randperm(len(targets), generator=generator)
        order = order[torch.rand(len(order), generator=generator) < (rarity.sqrt() + rarity)[order]]
        negatives = torch.multinomial(
            frequencies**0.75, len(order) * _NEGATIVE_SAMPLE_COUNT, True, generator=generator
        )
        examples = torch.column_stack([document_ids[order], targets[order], negatives.view(len(order), -1)])
        # Autograd would build a dense gradient of both tables for each batch.
        for batch in torch.split(examples, _BATCH_SIZE):
            inputs, outputs = vectors[batch[:, 0], None], word_vectors[batch[:, 1:]]
            steps = learning_rate * (labels - (inputs * outputs).sum(-1).sigmoid())[..., None]
            vectors.index_add_(0, batch[:, 0], (steps * outputs).sum(1))
            word_vectors.index_add_(0, batch[:, 1:].flatten(), (steps * inputs).flatten(0, 1))
    return vectors.numpy()
