"""Code to try a model on: a few lines of our own, and masked windows of Python's standard library."""

import random
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tokenizers import Tokenizer

from model_export.bundle import Bundle

SAMPLE_CODE = """\
def average(values):
    total = 0
    count = 0
    for value in values:
        total = total + value
        count += 1
    if count == 0:
        return None
    return total / count

width = int(input("Width: "))
height = int(input("Height: "))
for i in range(len(names)):
    print(names[i], width * height)

public class Main {
    public static int largest(int[] numbers) {
        int result = numbers[0];
        for (int index = 1; index < numbers.length; index++) {
            if (numbers[index] > result) {
                result = numbers[index];
            }
        }
        System.out.println(result);
        return result;
    }
}

standardise <- function(x, data) {
  centre <- mean(x, na.rm = TRUE)
  (x - centre) / sd(x)
}
"""

_MASKED_SHARE = 0.15
# More than enough text for one token in any vocabulary.
_CHARACTERS_PER_TOKEN = 20


@dataclass(frozen=True)
class MaskedWindow:
    ids: list[int]
    positions: list[int]
    answers: list[int]


def masked_windows(bundle: Bundle, lengths: Sequence[int]) -> list[MaskedWindow]:
    """A window of each length, CLS and SEP included, with 15% of its tokens masked; always the same."""
    manifest, chance = bundle.manifest, random.Random(0)
    tokenizer = Tokenizer.from_file(str(bundle.tokenizer_path))
    modules = sorted(
        path for path in Path(sysconfig.get_path("stdlib")).glob("*.py") if path.stat().st_size > 20_000
    )
    windows = []
    for length in lengths:
        # Some Python distributions ship no source.
        text = chance.choice(modules).read_text("utf-8", "replace") if modules else SAMPLE_CODE
        start = text.find("\n", chance.randrange(len(text) // 4, len(text) * 3 // 4)) + 1
        text = (text[start:] + SAMPLE_CODE * (length // 50 + 1))[: length * _CHARACTERS_PER_TOKEN]
        body = tokenizer.encode(text, add_special_tokens=False).ids[: length - 2]
        ids = [manifest.cls_id, *body, manifest.sep_id]
        positions = sorted(chance.sample(range(1, len(body) + 1), max(1, round(len(body) * _MASKED_SHARE))))
        masked = [manifest.mask_id if index in positions else token for index, token in enumerate(ids)]
        windows.append(MaskedWindow(masked, positions, [ids[position] for position in positions]))
    return windows
