"""Loading a Hugging Face encoder, from the hub or from a folder."""

from pathlib import Path
from typing import Any

import torch

from causal_tagger.config import Architecture
from causal_tagger.errors import InputError, require_extra


def load_encoder(source: str | Path, config: Architecture, *, weights: bool, half: bool) -> tuple[Any, Any]:
    """The encoder and its tokenizer. Without `weights`, the caller supplies them."""
    require_extra("transformer", "transformers")
    import transformers
    from transformers.initialization import no_init_weights

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    options: dict[str, Any] = {"trust_remote_code": False}
    dtype = torch.bfloat16 if half else torch.float32
    try:
        own = transformers.AutoConfig.from_pretrained(source, **options)
        own.num_hidden_layers = min(own.num_hidden_layers, config.encoder_layers or own.num_hidden_layers)
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, **options)
        if config.adapter_rank:
            # On passages this short, a CPU's fused attention takes four times as long as plain products.
            options["attn_implementation"] = "eager"
        if weights:
            return transformers.AutoModel.from_pretrained(source, config=own, dtype=dtype, **options), tokenizer
        with no_init_weights():
            return transformers.AutoModel.from_config(own, dtype=dtype, **options), tokenizer
    except (OSError, ValueError, ImportError, RuntimeError) as error:
        raise InputError(f"cannot load the encoder {source}: {str(error).strip().splitlines()[0]}") from None
