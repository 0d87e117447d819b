"""A small sentence model that runs in this process."""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from townsfolk.ecs import Float32, Problem, TownsfolkError
from townsfolk.ecs.extras import optional
from townsfolk.minds.embedders.rows import clean_text, unit_rows

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
NAMES = {DEFAULT_MODEL: "minilm", MULTILINGUAL: "multilingual"}
TOKENIZER = "tokenizer.json"
#: The full weights. The quantised ones in the same repository give less exact vectors.
ONNX = "onnx/model.onnx"
SAFETENSORS, CONFIG = "model.safetensors", "config.json"
MAX_TOKENS = 256
MAX_LOADED_MODELS = 2


@dataclass(frozen=True)
class MiniLM:
    """A local sentence embedding model, loaded on first use.

    `source` is a folder, or a name on the Hugging Face hub.
    """

    source: str | Path = DEFAULT_MODEL
    remote: ClassVar[bool] = False

    @property
    def name(self) -> str:
        return NAMES.get(str(self.source), f"minilm:{self.source}")

    def embed(self, texts: Sequence[str]) -> Float32:
        if not texts:
            return np.zeros((0, 0), np.float32)
        model = _load(self.source)
        # One at a time: padding to a batch's longest text would change the last bits of a row.
        return unit_rows([model.pooled(clean_text(text)) for text in texts], texts, self.name)


#: Gives a vector for each token of one text.
_Encoder = Callable[[list[int]], Float32]


class _Model:
    def __init__(self, tokenizer: Path, load_encoder: Callable[[], _Encoder]) -> None:
        tokenizers = optional("tokenizers", "semantic")
        self._truncation = tokenizers.Truncation(MAX_TOKENS)
        # None of these libraries has a base class for its errors.
        try:
            self._tokenizer = tokenizers.Tokenizer.from_file(str(tokenizer)).compile()
        except Exception as error:
            raise _unreadable(tokenizer, "a tokenizer", error) from None
        self._encoder = load_encoder()

    def pooled(self, text: str) -> Any:
        tokens = self._tokenizer.encode(text, padding=None, truncation=self._truncation)
        return self._encoder(tokens.ids).mean(axis=0)


def _onnx(weights: Path) -> _Encoder:
    onnxruntime = optional("onnxruntime", "semantic")
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # One thread, so that the order of sums does not depend on the number of cores.
    options.intra_op_num_threads = 1
    try:
        session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
    except Exception as error:
        raise _unreadable(weights, "an ONNX model", error) from None
    wanted = {each.name for each in session.get_inputs()}

    def encode(tokens: list[int]) -> Any:
        ids = np.array([tokens], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        return session.run(None, {k: v for k, v in inputs.items() if k in wanted})[0][0]

    return encode


def _bert(weights: Path, config: Path) -> _Encoder:
    from townsfolk.minds.embedders.bert import Bert

    safetensors = optional("safetensors.numpy", "semantic")
    try:
        return Bert(safetensors.load_file(weights), json.loads(config.read_bytes()))
    except Exception as error:
        raise _unreadable(weights, "a BERT model", error) from None


@lru_cache(MAX_LOADED_MODELS)
def _load(source: str | Path) -> _Model:
    # Both are read when their library is first imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    folder = Path(source).expanduser()
    if isinstance(source, Path) or folder.exists() or folder.anchor or source.startswith("."):
        file = partial(_in_folder, folder)
        is_bert = bool(_found(folder, SAFETENSORS)) and not _found(folder, ONNX)
    else:
        # Decided by name, since a failed download must not lead to other weights.
        file, is_bert = partial(_from_hub, source), source == MULTILINGUAL
    if is_bert:
        return _Model(file(TOKENIZER), partial(_bert, file(SAFETENSORS), file(CONFIG)))
    return _Model(file(TOKENIZER), partial(_onnx, file(ONNX)))


def _found(folder: Path, name: str) -> Path | None:
    return next(
        (path for path in (folder / name, folder / Path(name).name) if path.is_file()), None
    )


def _in_folder(folder: Path, name: str) -> Path:
    if path := _found(folder, name):
        return path
    fault = f"the folder has no {name}" if folder.is_dir() else "there is no such folder"
    mend = f"Give a folder that holds {TOKENIZER}, and {ONNX} or else {SAFETENSORS} and {CONFIG}."
    raise TownsfolkError(Problem(fault, file=str(folder), mend=mend))


def _from_hub(model: str, name: str) -> Path:
    hub = optional("huggingface_hub", "semantic")
    try:
        return Path(hub.hf_hub_download(model, name))
    except Exception as error:
        message = f"cannot download {name} of {model!r} ({type(error).__name__})"
        mend = "Check the name and the connection, or give a folder that holds the model."
        raise TownsfolkError(Problem(message, mend=mend)) from error


def _unreadable(path: Path, what: str, error: Exception) -> TownsfolkError:
    message = f"this is not {what} ({error})"
    return TownsfolkError(Problem(message, file=str(path), mend="Download it again."))
