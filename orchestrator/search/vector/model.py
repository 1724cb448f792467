"""An ONNX sentence model, and where its files come from."""

import hashlib
import os
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from orchestrator.errors import VolksError

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256

_LIBRARIES = ("ruvector", "onnxruntime", "tokenizers", "huggingface_hub")
_TOKENIZER = "tokenizer.json"
_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")


class SemanticSearchError(VolksError):
    """Semantic search is not installed, or its model cannot be used."""


class SentenceModel:
    def __init__(self, folder: Path) -> None:
        network = next((folder / name for name in _NETWORKS if (folder / name).is_file()), None)
        if not network or not (folder / _TOKENIZER).is_file():
            raise SemanticSearchError(f"{folder} does not hold {_TOKENIZER} and model.onnx")
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(folder / _TOKENIZER)
        tokenizer.truncation, tokenizer.padding = Truncation(max_length=MAX_TOKENS), None
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        # Texts are short, so more threads would mostly spin.
        options.intra_op_num_threads = 1
        weights = network.read_bytes()
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self.identity = hashlib.sha256(weights).hexdigest()

    @classmethod
    def load(cls, folder: Path | None = None, on_download: Callable[[str], None] | None = None) -> "SentenceModel":
        """The model in `folder`, else the default one from Hugging Face's cache.

        It is downloaded only if `on_download` is given, which is first called with a line to show the user.
        """
        if not all(map(find_spec, _LIBRARIES)):
            raise SemanticSearchError("semantic search needs the extra: pip install '.[search]' in Volks's folder")
        try:
            return cls(folder or _default_folder(on_download))
        except SemanticSearchError:
            raise
        except Exception as error:  # These libraries' errors share no other base.
            raise SemanticSearchError(f"the sentence model did not load: {' '.join(str(error).split())}") from error

    def embed(self, text: str) -> bytes:
        """A unit vector of float32. Text beyond `MAX_TOKENS` is ignored."""
        import numpy

        ids = numpy.array([self._tokenizer.encode(text[: MAX_TOKENS * 20]).ids], dtype=numpy.int64)
        known = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
        tokens = self._session.run(None, {wanted.name: known[wanted.name] for wanted in self._session.get_inputs()})
        mean = tokens[0][0].mean(axis=0)
        return bytes((mean / numpy.linalg.norm(mean)).astype(numpy.float32).tobytes())


def _default_folder(on_download: Callable[[str], None] | None) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    names = (_TOKENIZER, _NETWORKS[0])
    paths = [try_to_load_from_cache(DEFAULT_MODEL, name) for name in names]
    if not all(isinstance(path, str) for path in paths):
        if not on_download:
            raise SemanticSearchError("the sentence model is not downloaded yet; `volks search` fetches it")
        on_download(f"Downloading {DEFAULT_MODEL} (24 MB) from Hugging Face, once. --keyword searches without it.")
        paths = [hf_hub_download(DEFAULT_MODEL, name, token=False) for name in names]
    return Path(str(paths[0])).parent
