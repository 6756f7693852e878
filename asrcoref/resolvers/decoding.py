"""From a network's scores to mentions and entities. It needs no torch, so an exported network uses it too."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from asrcoref.resolvers import tags as tagging
from asrcoref.resolvers.blueprint import Blueprint
from asrcoref.resolvers.examples import Example, WordSpan
from asrcoref.resolvers.features import mention_pairs, reaches, word_pairs
from asrcoref.resolvers.memory import Array, View
from asrcoref.resolvers.subwords import Tokeniser

Bounds = tuple[int, int]

_FIRST_SMOOTHING = 0.2
"""CorPipe's targets were smoothed by so much in design 1, and decoding undoes it."""


class Runner(Protocol):
    """A network, in torch or exported."""

    blueprint: Blueprint
    tokeniser: Tokeniser
    width: int

    def encode(self, sequences: Iterable[Sequence[int]]) -> Iterator[Array]: ...

    def run(self, step: str, *arrays: Array) -> Sequence[Array]: ...


class Option(NamedTuple):
    """An entity that a mention may join."""

    antecedent: int
    """The `Guess.number` of its likeliest mention, or the mention's own for a new entity."""
    probability: float


class Guess(NamedTuple):
    """What the network holds of a mention."""

    number: int
    confidence: float
    options: list[Option]
    """The one that it took, and the next best if there is one."""
    types: Array | None
    """The probability of each of the blueprint's."""


Found = dict[WordSpan, Guess]


def decode(runner: Runner, example: Example) -> Found:
    blueprint = runner.blueprint
    text = blueprint.text(example, runner.tokeniser)
    memory, windows = blueprint.memory(text, runner.width), list(text.windows(with_context=True))
    decoder = _Tags(runner) if blueprint.architecture == "corpipe" else _Words(runner)
    found: Found = {}
    for window, subwords in zip(windows, runner.encode(window.tokens() for window in windows), strict=True):
        view = memory.view(window)
        vectors = np.concatenate([view.earlier, *runner.run("word_vectors", subwords, window.bounds())])
        new = decoder.read(view, vectors)
        memory.keep(view, vectors, new)
        found |= new
    return found


class _Described:
    """The heads and the types of a view's mentions."""

    def __init__(self, runner: Runner, view: View, vectors: Array) -> None:
        self._start = view.recent.start
        self._scores, *self._types = runner.run("describe", vectors[-len(view.recent) :])

    def head(self, first: int, last: int) -> int:
        return first + int(self._scores[first - self._start : last + 1 - self._start].argmax())

    def types(self, head: int) -> Array | None:
        return _softmax(self._types[0][head - self._start]) if self._types else None


class _Words:
    """WL-Coref. A mention's number is its anchor."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._entities: dict[int, int] = {}

    def read(self, view: View, vectors: Array) -> Found:
        scores, candidates, _ = self._runner.run("link", vectors, *word_pairs(view, self._runner.blueprint))
        rows = zip(view.own, _softmax(scores).tolist(), view.words[candidates].tolist(), strict=True)
        new: dict[int, list[Option]] = {}
        for word, (nothing, *probabilities), earlier in rows:
            if nothing < 0.5:
                new |= self._link(word, nothing, [word, *earlier], probabilities)
        if not new:
            return {}
        reach, firsts = reaches(view, list(new))
        ends = _softmax(self._runner.run("extend", vectors, *reach)[0], axis=1)
        bounds, sure = (ends.argmax(1) + firsts[:, None]).tolist(), ends.max(1).prod(1).tolist()
        described, found = _Described(self._runner, view, vectors), {}
        for (anchor, options), (first, last), spanned in zip(new.items(), bounds, sure, strict=True):
            span = WordSpan(first, last, described.head(first, last), self._entities[anchor], anchor)
            found[span] = Guess(anchor, options[0].probability * spanned, options, described.types(span.head))
        return found

    def _link(
        self, word: int, nothing: float, choices: list[int], probabilities: list[float]
    ) -> dict[int, list[Option]]:
        """The words that have become mentions."""
        entities = self._entities
        options = _options(choices, probabilities, entities)
        if self._runner.blueprint.design > 2:
            taken = options[0]
        elif nothing >= max(probabilities):
            return {}
        else:
            best = choices[probabilities.index(max(probabilities))]
            taken = next(option for option in options if option.antecedent == best)
        antecedent = taken.antecedent
        # A word that chose nothing is a mention after all if a later one links to it.
        new = {} if antecedent in entities else {antecedent: [Option(antecedent, taken.probability)]}
        others = [o for o in options if o != taken and (o.antecedent in entities or o.antecedent == word)]
        entities[word] = entities[antecedent] = entities.get(antecedent, antecedent)
        return new | {word: [taken, *others[:1]]}


class _Tags:
    """CorPipe. Mentions are numbered in their order."""

    def __init__(self, runner: Runner) -> None:
        self._runner, blueprint = runner, runner.blueprint
        self._classes = {tag: index for index, tag in enumerate(blueprint.tags)}
        self._viterbi = tagging.Viterbi(blueprint.tags, blueprint.max_depth)
        self._smoothing = _FIRST_SMOOTHING * (blueprint.design == 1)
        self._recent: list[WordSpan] = []
        self._numbers: dict[Bounds, int] = {}
        self._entities: dict[int, int] = {}

    def read(self, view: View, vectors: Array) -> Found:
        if not (mentions := self._mentions(view, vectors)):
            return {}
        described, found = _Described(self._runner, view, vectors), {}
        new = [WordSpan(*bounds, described.head(*bounds), 0) for bounds in mentions]
        self._recent = [span for span in self._recent if span.first >= view.recent.start]
        spans = view.recalled + self._recent + new
        numbers = [self._numbers.setdefault(span[:2], len(self._numbers)) for span in spans]
        pairs = mention_pairs(view, self._runner.blueprint, spans, len(new))
        links = _softmax(self._runner.run("link", vectors, *pairs)[0])
        for count, (span, row) in enumerate(zip(new, links, strict=True), len(spans) - len(new) + 1):
            number = numbers[count - 1]
            options = _options(numbers[:count], self._unsmoothed(row[:count]).tolist(), self._entities)[:2]
            entity = self._entities[number] = self._entities.get(options[0].antecedent, number)
            guess = Guess(
                number, mentions[span[:2]] * options[0].probability, options, described.types(span.head)
            )
            found[span._replace(entity=entity)] = guess
        self._recent += found
        return found

    def _mentions(self, view: View, vectors: Array) -> dict[Bounds, float]:
        """Each with the probability of the tags of its first and its last word."""
        scores, found = self._runner.run("tag", vectors[-len(view.own) :]), {}
        for segment in view.text.segments_in(view.own):
            own = [part[segment.start - view.own.start : segment.stop - view.own.start] for part in scores]
            path = self._viterbi(*own)
            sure = self._unsmoothed(np.exp(own[0]))[range(len(path)), [self._classes[tag] for tag in path]]
            for bounds in sorted(tagging.decode(path, segment), key=lambda own: (own[0], -own[1])):
                found[bounds] = float(sure.clip(0, 1)[[word - segment.start for word in {*bounds}]].prod())
        return found

    def _unsmoothed(self, probabilities: Array) -> Array:
        return np.asarray((probabilities - self._smoothing / probabilities.shape[-1]) / (1 - self._smoothing))


def _options(
    choices: Sequence[int], probabilities: Sequence[float], entities: Mapping[int, int]
) -> list[Option]:
    """The likeliest first. Training rewards the sum over the right antecedents, so an entity's add up."""
    members: defaultdict[int, list[tuple[float, int]]] = defaultdict(list)
    for choice, probability in zip(choices, probabilities, strict=True):
        if probability:
            members[entities.get(choice, choice)].append((probability, choice))
    sums = ((sum(probability for probability, _ in own), max(own)[1]) for own in members.values())
    return [Option(choice, min(max(total, 0.0), 1.0)) for total, choice in sorted(sums, reverse=True)]


def _softmax(scores: Array, axis: int = -1) -> Array:
    powers = np.exp(scores - scores.max(axis, keepdims=True))
    return np.asarray(powers / powers.sum(axis, keepdims=True))
