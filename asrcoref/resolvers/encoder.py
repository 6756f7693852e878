"""Any Hugging Face encoder, with its tokeniser."""

import re
import warnings
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.modeling_utils import no_init_weights
from transformers.pytorch_utils import Conv1D
from transformers.utils import logging as hub_logging

from asrcoref.core.errors import ModelError, first_line

# Sequences are padded into one batch if the shortest has this share of the longest's length.
_MIN_FILL = 0.8


class Encoder(nn.Module):
    def __init__(self, model: Any, tokeniser: Any) -> None:
        super().__init__()
        self._config, self._tokeniser = model.config, tokeniser
        self.model = model.get_encoder() if model.config.is_encoder_decoder else model
        self.width: int = model.config.hidden_size
        self.revision: str | None = getattr(model.config, "_commit_hash", None)
        """The hub's commit, unless it came from a folder."""
        self._frozen: list[Any] = []
        probe = tokeniser("a", return_special_tokens_mask=True)
        ids, is_special = probe["input_ids"], probe["special_tokens_mask"]
        self._opening = ids[: is_special.index(0)]
        self._closing = ids[len(ids) - is_special[::-1].index(0) :]
        self.separator: int | None = self._closing[0] if self._closing else None
        self._unknown: int = tokeniser.unk_token_id or 0
        # RoBERTa's table has two positions that no token can take.
        positions = getattr(model.config, "max_position_embeddings", None) or tokeniser.model_max_length
        self._limit = min(tokeniser.model_max_length, positions - 2 * (positions % 8 == 2))

    @classmethod
    def pretrained(
        cls,
        name: str,
        layers: int | None = None,
        attention_dropout: bool = True,
        revision: str | None = None,
    ) -> Self:
        with _explained(name, "Check the name, the revision and the network, or give --encoder a folder."):
            config = AutoConfig.from_pretrained(name, revision=revision)
            # So that all the files are of one commit.
            revision = config._commit_hash
            config.num_hidden_layers = min(layers or config.num_hidden_layers, config.num_hidden_layers)
            for key in () if attention_dropout else ("attention_probs_dropout_prob", "attention_dropout"):
                if hasattr(config, key):
                    setattr(config, key, 0.0)
            model = AutoModel.from_pretrained(name, config=config, revision=revision, dtype=torch.float32)
            if not (tokeniser := AutoTokenizer.from_pretrained(name, revision=revision)).is_fast:
                raise ValueError("it has no tokenizer.json")
            return cls(model, tokeniser)

    @classmethod
    def untrained(cls, folder: Path) -> Self:
        """From what `save_definition` wrote, with no network. The caller loads the weights."""
        with _explained(folder, "Copy the model's whole folder again."):
            config = AutoConfig.from_pretrained(folder.absolute(), local_files_only=True)
            tokeniser = AutoTokenizer.from_pretrained(folder.absolute(), local_files_only=True)
            with no_init_weights():
                return cls(AutoModel.from_config(config), tokeniser)

    def save_definition(self, folder: Path) -> None:
        self._config.save_pretrained(folder)
        self._tokeniser.save_pretrained(folder)

    def room(self, window: int) -> int:
        """How many subwords of text fit in a window."""
        return int(min(window, self._limit) - len(self._opening) - len(self._closing))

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
        config = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=names, fan_in_fan_out=is_transposed)
        inject_adapter_in_model(config, self.model)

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

    def subwords(self, sentences: Sequence[Sequence[str]]) -> list[list[int]]:
        """For each word of each sentence, in a row. Every word gets at least one."""
        texts = [" ".join(forms) for forms in sentences]
        found = self._tokeniser(
            texts or [""], add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )
        words: list[list[int]] = []
        for forms, ids, offsets in zip(sentences, found["input_ids"], found["offset_mapping"], strict=False):
            own: list[list[int]] = [[] for _ in forms]
            # The space before a word is that word's.
            ends = [end - 1 for end in accumulate(len(form) + 1 for form in forms)]
            for token, (start, _) in zip(ids, offsets, strict=True):
                own[min(bisect_right(ends, start), len(own) - 1)].append(token)
            words += (tokens or [self._unknown] for tokens in own)
        return words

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
        vectors: dict[int, Tensor] = {}
        waiting = sorted(range(len(sequences)), key=lambda index: -len(sequences[index]))
        while waiting:
            group = [
                index for index in waiting if len(sequences[index]) >= _MIN_FILL * len(sequences[waiting[0]])
            ]
            waiting = waiting[len(group) :]
            rows = [torch.tensor([*self._opening, *sequences[index], *self._closing]) for index in group]
            ids = nn.utils.rnn.pad_sequence(rows, True, self._tokeniser.pad_token_id or 0)
            mask = nn.utils.rnn.pad_sequence([torch.ones_like(row) for row in rows], True)
            states = self.model(input_ids=ids.to(device), attention_mask=mask.to(device)).last_hidden_state
            for index, row in zip(group, states, strict=True):
                vectors[index] = row[len(self._opening) :][: len(sequences[index])]
        return [vectors[index] for index in range(len(sequences))]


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
