"""What is trained: adapters on a pretrained backbone, or a whole model from random weights."""

from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from model_export.errors import UserError
from model_training.corpus.rows import LANGUAGES, Language

Objective = Literal["detection", "tokens", "cloze", "naming", "completion"]
TokenizerKind = Literal["bpe", "wordpiece", "unigram"]
_Share = Annotated[float, msgspec.Meta(gt=0)]


class Architecture(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    model: dict[str, Any] = {}
    """A transformers configuration. Without one, adapters are trained."""
    form: Literal["text", "tree"] = "text"
    tokenizer: TokenizerKind = "bpe"
    languages: Annotated[tuple[Language, ...], msgspec.Meta(min_length=1)] = LANGUAGES
    objectives: Annotated[dict[Objective, _Share], msgspec.Meta(min_length=1)]
    exit_layer: Annotated[int, msgspec.Meta(gt=0)] | None = None
    learning_rate: _Share = 7e-4

    def __post_init__(self) -> None:
        if self.form == "tree" and "completion" in self.objectives:
            raise ValueError("the completion objective needs the text form")
        if not self.model and (self.form, self.tokenizer) != ("text", "bpe"):
            raise ValueError("another form or tokenizer needs a `model` of its own")
        if self.model and not {"model_type", "vocab_size"} <= self.model.keys():
            raise ValueError("`model` needs a model_type and a vocab_size")

    @property
    def capabilities(self) -> list[str]:
        return ["masked", *(name for name in ("detection", "naming") if name in self.objectives)]


ADAPTERS = Architecture(objectives={"detection": 0.7, "cloze": 0.126, "naming": 0.129, "completion": 0.045})


def read_architecture(name: str) -> Architecture:
    """A ready one, or the one in a TOML file."""
    listing = files("model_training").joinpath("architectures.toml").read_bytes()
    ready = msgspec.toml.decode(listing, type=dict[str, Architecture])
    try:
        return ready.get(name) or msgspec.toml.decode(Path(name).read_text("utf-8-sig"), type=Architecture)
    except OSError as error:
        raise UserError(
            f"{name} is neither one of {', '.join(ready)} nor a file ({error.strerror})."
        ) from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UserError(f"{name} is not an architecture: {error}.") from error
