"""What a person needs to judge a pair: the regions that match, and the rare details that both have."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from rastaserver.classroom.similar.scoring import Census
from rastaserver.classroom.similar.skeleton import Skeleton, Word
from rastaserver.classroom.similar.traits import RUN_LENGTH, Kind, Trait, runs_of, traits_of
from rastaserver.classroom.submissions import SubmittedFile
from rastaserver.text.document import LINE_BREAK

_SHORTEST_REGION = 8
_PLACES_TRIED = 20
_RARE_SHARE = 0.1
_DETAILS_OF_A_KIND = 3
_LONGEST_DETAIL = 80
_KIND_NAMES = {Kind.STRING: "string", Kind.REMARK: "name or comment", Kind.LAYOUT: "spacing"}


class Place(NamedTuple):
    file: SubmittedFile
    start: int
    end: int

    @property
    def label(self) -> str:
        cell, position = self.file.source.locate(self.start)
        return f"{self.file.path}{f':cell {cell + 1}' if self.file.source.cells else ''}:{position.line + 1}"


@dataclass(frozen=True)
class Region:
    """The same code on both sides, but for names, strings, comments and layout."""

    left: Place
    right: Place
    holders: int
    """How many submissions have its rarest part."""


@dataclass(frozen=True)
class Detail:
    kind: str
    text: str
    holders: int


@dataclass(frozen=True)
class Evidence:
    regions: list[Region]
    """Longest first."""
    details: list[Detail]


def evidence_between(left: Sequence[Skeleton], right: Sequence[Skeleton], census: Census) -> Evidence:
    (ours, our_files), (theirs, their_files) = _in_one_row(left, "left"), _in_one_row(right, "right")
    regions = []
    for first, other, length in _tiles([word.text for word in ours], [word.text for word in theirs]):
        words = ours[first : first + length]
        regions.append(
            Region(
                Place(our_files[first], words[0].start, words[-1].end),
                Place(their_files[other], theirs[other].start, theirs[other + length - 1].end),
                min(census.holders(trait.key) for trait in runs_of(Kind.RUN, words, RUN_LENGTH)),
            )
        )
    return Evidence(regions, list(_details(left, right, census)))


def _in_one_row(skeletons: Sequence[Skeleton], side: str) -> tuple[list[Word], list[SubmittedFile]]:
    """All the words, and the file of each. After every run comes a word that the other side lacks."""
    words, files = [], []
    for skeleton in skeletons:
        for run in skeleton.runs:
            words += [*run, Word(f"\0{side}", 0, 0)]
            files += [skeleton.file] * (len(run) + 1)
    return words, files


def _tiles(left: list[str], right: list[str]) -> list[tuple[int, int, int]]:
    """Where each common stretch starts on either side, and its length. No two overlap."""
    theirs, matches = _seeds(right), []
    for seed, firsts in _seeds(left).items():
        for first, other in product(firsts[:_PLACES_TRIED], theirs.get(seed, [])[:_PLACES_TRIED]):
            if first and other and left[first - 1] == right[other - 1]:
                continue
            length = _SHORTEST_REGION
            while left[first + length] == right[other + length]:
                length += 1
            matches.append((length, first, other))
    taken_left, taken_right, tiles = bytearray(len(left)), bytearray(len(right)), []
    for length, first, other in sorted(matches, key=lambda match: -match[0]):
        # Longer tiles came first, so they can only have taken this one's ends.
        here, there = _free(taken_left, first, length), _free(taken_right, other, length)
        skipped = max(here.start, there.start)
        kept = min(here.stop, there.stop) - skipped
        if kept >= _SHORTEST_REGION:
            first, other = first + skipped, other + skipped
            taken_left[first : first + kept] = taken_right[other : other + kept] = b"\1" * kept
            tiles.append((first, other, kept))
    return sorted(tiles, key=lambda tile: -tile[2])


def _seeds(words: list[str]) -> dict[tuple[str, ...], list[int]]:
    starts = defaultdict(list)
    for start in range(len(words)):
        starts[tuple(words[start : start + _SHORTEST_REGION])].append(start)
    return starts


def _free(taken: bytearray, start: int, length: int) -> range:
    """The first stretch that is not taken, counted from `start`."""
    first = taken.find(0, start, start + length)
    if first < 0:
        return range(0)
    stop = taken.find(1, first, start + length)
    return range(first - start, length if stop < 0 else stop - start)


def _details(left: Sequence[Skeleton], right: Sequence[Skeleton], census: Census) -> Iterator[Detail]:
    shared = {trait.key for skeleton in right for trait in traits_of(skeleton) if trait.key[0] in _KIND_NAMES}
    rare = {key for key in shared if 2 <= census.holders(key) <= max(2, census.size * _RARE_SHARE)}
    found: dict[Kind, dict[str, int]] = defaultdict(dict)
    for skeleton in left:
        traits = [trait for trait in traits_of(skeleton) if trait.key in rare]
        for trait in _joined(traits, census):
            kind, text = trait.key[0], skeleton.file.source.text[trait.start : trait.end]
            if kind is not Kind.LAYOUT or (not LINE_BREAK.search(text) and _is_habit(trait, census)):
                found[kind].setdefault(LINE_BREAK.sub(" ", text)[:_LONGEST_DETAIL], census.holders(trait.key))
    for kind, name in _KIND_NAMES.items():
        best = sorted(found[kind].items(), key=lambda item: (item[1], -len(item[0])))[:_DETAILS_OF_A_KIND]
        yield from (Detail(name, text, holders) for text, holders in best)


def _is_habit(layout: Trait, census: Census) -> bool:
    """Most who wrote the same two tokens spaced them otherwise."""
    before, _, after = layout.key[1]
    return census.holders((Kind.TOKENS, (before, after))) > 2 * census.holders(layout.key)


def _joined(traits: list[Trait], census: Census) -> list[Trait]:
    """Traits of one kind that overlap become one, under the key of the rarest."""
    joined: list[Trait] = []
    for trait in sorted(traits, key=lambda trait: (trait.key[0], trait.start)):
        if joined and (last := joined[-1]).key[0] is trait.key[0] and trait.start < last.end:
            joined[-1] = Trait(
                min(last.key, trait.key, key=census.holders), last.start, max(last.end, trait.end)
            )
        else:
            joined.append(trait)
    return joined
