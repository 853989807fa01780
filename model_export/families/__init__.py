"""One module for each family of masked language models, found by the `model_type` of its configuration."""

from typing import Any

from model_export.errors import UserError
from model_export.families.base import Family
from model_export.families.bert import Bert, Longformer, Roberta
from model_export.families.convbert import ConvBert
from model_export.families.modernbert import ModernBert

FAMILIES: dict[str, type[Family]] = {
    "modernbert": ModernBert,
    "roberta": Roberta,
    "xlm-roberta": Roberta,
    "bert": Bert,
    "convbert": ConvBert,
    "longformer": Longformer,
}


def find_family(config: dict[str, Any]) -> type[Family]:
    kind = str(config.get("model_type"))
    if kind not in FAMILIES:
        raise UserError(f"Models of type {kind!r} cannot be exported. These can: {', '.join(FAMILIES)}.")
    if config.get("auto_map"):
        raise UserError(
            "This checkpoint is defined by code of its own (auto_map in config.json), which is never run. "
            "Use a model that transformers implements itself."
        )
    return FAMILIES[kind]
