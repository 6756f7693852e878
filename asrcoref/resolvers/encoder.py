"""Any Hugging Face encoder, with its tokeniser."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.modeling_utils import no_init_weights
from transformers.pytorch_utils import Conv1D
from transformers.utils import logging as hub_logging

from asrcoref.core.errors import ModelError, first_line
from asrcoref.resolvers.settings import ADAPTER_SCALE
from asrcoref.resolvers.subwords import Tokeniser
from asrcoref.runtime.downloads import HubModel

# Sequences are padded into one batch if the shortest has this share of the longest's length.
_MIN_FILL = 0.8
# A CPU compiles its kernels for each length, so training pads to a multiple of this.
_LENGTH_STEP = 8


class Encoder(nn.Module):
    def __init__(self, model: Any, tokeniser: Any, revision: str | None = None) -> None:
        super().__init__()
        self._config, self._tokeniser = model.config, tokeniser
        self.model = model.get_encoder() if model.config.is_encoder_decoder else model
        self.width: int = model.config.hidden_size
        self.revision = revision
        """The hub's commit, unless it came from a folder."""
        self._frozen: list[Any] = []
        probe = tokeniser("a", return_special_tokens_mask=True)
        ids, is_special = probe["input_ids"], probe["special_tokens_mask"]
        # RoBERTa's table has two positions that no token can take.
        positions = getattr(model.config, "max_position_embeddings", None) or tokeniser.model_max_length
        self.tokeniser = Tokeniser(
            tokeniser.backend_tokenizer,
            opening=ids[: is_special.index(0)],
            closing=ids[len(ids) - is_special[::-1].index(0) :],
            unknown=tokeniser.unk_token_id or 0,
            limit=int(min(tokeniser.model_max_length, positions - 2 * (positions % 8 == 2))),
        )

    @classmethod
    def pretrained(
        cls,
        name: str,
        layers: int | None = None,
        attention_dropout: bool = True,
        revision: str | None = None,
        is_fused: bool = True,
    ) -> Self:
        """From a folder, or from the hub's cache, which needs a network only for what it lacks."""
        with _explained(name, "Check the name, the revision and the network, or give --encoder a folder."):
            is_folder = Path(name).is_dir()
            folder = Path(name) if is_folder else HubModel(name, revision).fetch()
            config = _config(folder, is_fused)
            config.num_hidden_layers = min(layers or config.num_hidden_layers, config.num_hidden_layers)
            for key in () if attention_dropout else ("attention_probs_dropout_prob", "attention_dropout"):
                if hasattr(config, key):
                    setattr(config, key, 0.0)
            model = AutoModel.from_pretrained(folder, config=config, dtype=torch.float32)
            if not (tokeniser := AutoTokenizer.from_pretrained(folder)).is_fast:
                raise ValueError("it has no tokenizer.json")
            return cls(model, tokeniser, None if is_folder else folder.name)

    @classmethod
    def untrained(cls, folder: Path, is_fused: bool = True) -> Self:
        """From what `save_definition` wrote, with no network. The caller loads the weights."""
        with _explained(folder, "Copy the model's whole folder again."):
            config = _config(folder.absolute(), is_fused)
            tokeniser = AutoTokenizer.from_pretrained(folder.absolute(), local_files_only=True)
            with no_init_weights():
                return cls(AutoModel.from_config(config), tokeniser)

    def save_definition(self, folder: Path) -> None:
        self._config.save_pretrained(folder)
        self._tokeniser.save_pretrained(folder)

    def _stack(self) -> Any:
        """Its layers, or none if they share their weights."""
        count = self._config.num_hidden_layers
        return next((m for m in self.model.modules() if isinstance(m, nn.ModuleList) and len(m) == count), [])

    def freeze_embeddings(self) -> None:
        self.model.get_input_embeddings().requires_grad_(False)

    def freeze(self, layers: int) -> None:
        """The embeddings and the lowest layers. With no gradient and no dropout, they cost a third."""
        stack = self._stack()
        if layers > len(stack):
            raise ModelError(
                f"the encoder has {len(stack)} layers that can be frozen. Lower --frozen-layers."
            )
        self.model.requires_grad_(False)
        for part in stack[layers:] if stack else [self.model]:
            part.requires_grad_(True)
        self.freeze_embeddings()
        self._frozen = list(stack[:layers])

    def add_adapters(self, rank: int, frozen_layers: int) -> None:
        """Freeze all of it, and give each matrix above the frozen layers a low-rank adapter that learns."""
        with warnings.catch_warnings():
            # It announces that its next version needs a newer transformers than WhisperX allows.
            warnings.simplefilter("ignore", FutureWarning)
            from peft import LoraConfig, inject_adapter_in_model

        self.freeze(frozen_layers)
        matrices = {
            name: part
            for name, part in self.model.named_modules()
            if isinstance(part, nn.Linear | Conv1D) and part.weight.requires_grad
        }
        if not matrices:
            raise ModelError(
                "every layer of the encoder is frozen, so none has adapters. Lower --frozen-layers."
            )
        is_transposed = any(isinstance(part, Conv1D) for part in matrices.values())
        names = "|".join(map(re.escape, matrices))
        config = LoraConfig(
            r=rank, lora_alpha=ADAPTER_SCALE * rank, target_modules=names, fan_in_fan_out=is_transposed
        )
        inject_adapter_in_model(config, self.model)
        for part in self.model.modules():
            if hasattr(part, "cast_input_dtype_enabled"):
                # Mixed precision would only convert it back.
                part.cast_input_dtype_enabled = False

    def merge_adapters(self) -> None:
        """For prediction: added into the matrices, they cost nothing."""
        from peft.tuners.lora import LoraLayer

        for part in self.model.modules():
            if isinstance(part, LoraLayer):
                part.merge()

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for layer in self._frozen:
            layer.eval()
        return self

    def placed_subwords(self, text: str) -> list[tuple[int, tuple[int, int]]]:
        """Each subword with its slice of the text. `[SEP]` in a text is text."""
        found = self._tokeniser(
            text,
            add_special_tokens=False,
            split_special_tokens=True,
            return_offsets_mapping=True,
            verbose=False,
        )
        return list(zip(found["input_ids"], found["offset_mapping"], strict=True))

    def forward(self, sequences: Sequence[Sequence[int]]) -> list[Tensor]:
        """A vector for each subword of each sequence."""
        device = next(self.parameters()).device
        opening, closing = self.tokeniser.opening, self.tokeniser.closing
        vectors: dict[int, Tensor] = {}
        waiting = sorted(range(len(sequences)), key=lambda index: -len(sequences[index]))
        while waiting:
            group = [
                index for index in waiting if len(sequences[index]) >= _MIN_FILL * len(sequences[waiting[0]])
            ]
            waiting = waiting[len(group) :]
            rows = [[*opening, *sequences[index], *closing] for index in group]
            length = min(len(rows[0]) + -len(rows[0]) % _LENGTH_STEP * self.training, self.tokeniser.limit)
            padding = [self._tokeniser.pad_token_id or 0]
            ids = torch.tensor([row + padding * (length - len(row)) for row in rows], device=device)
            mask = torch.tensor([[1] * len(row) + [0] * (length - len(row)) for row in rows], device=device)
            states = self.model(input_ids=ids, attention_mask=mask).last_hidden_state
            for index, row in zip(group, states, strict=True):
                vectors[index] = row[len(opening) :][: len(sequences[index])]
        return [vectors[index] for index in range(len(sequences))]


def _config(folder: Path, is_fused: bool) -> Any:
    """Fused attention makes no use of a CPU's bfloat16, so there plain attention trains faster."""
    config = AutoConfig.from_pretrained(folder, local_files_only=True)
    if config.model_type == "modernbert":
        # On a GPU it would take FlashAttention, which needs 16 bits throughout, and compile for each length.
        config._attn_implementation, config.reference_compile = "sdpa", False
    if not is_fused:
        config._attn_implementation = "eager"
    return config


@contextmanager
def _explained(name: object, remedy: str) -> Iterator[None]:
    # It would warn of the pooler and the language-model head, which are not used.
    verbosity = hub_logging.get_verbosity()
    hub_logging.set_verbosity_error()
    try:
        yield
    except Exception as error:
        raise ModelError(f"the encoder '{name}' did not load ({first_line(error)}). {remedy}") from error
    finally:
        hub_logging.set_verbosity(verbosity)
