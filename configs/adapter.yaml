# The network of `--model accurate`: LoRA on a frozen encoder. It trains on a CPU too. Needs the extra "transformer".
data:
  targets: votes
split: {train: all}
text: {mask_aliases: true, mend_pasted: true}
model:
  encoder: FacebookAI/xlm-roberta-large  # any Hugging Face encoder, by name or folder
  encoder_layers: 20  # the last four serve its own pre-training task
  adapter_rank: 16
  adapter_from: 6
  head: crf
  features: [pos, position]
  window: 200
  hidden_size: 384
  dropout: 0.1
training:
  epochs: 3
  patience: null
  batch_tokens: 800
  learning_rate: 0.0015
  pretrained_learning_rate: 0.0004
  weight_decay: 0.01
  saves_per_epoch: 40
