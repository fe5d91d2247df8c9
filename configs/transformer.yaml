# A whole encoder, fine-tuned. It wants a GPU. Needs the extra "transformer".
data:
  targets: votes
split: {train: all}
text: {mask_aliases: true, mend_pasted: true}
model:
  encoder: FacebookAI/xlm-roberta-base  # any Hugging Face encoder, by name or folder
  head: crf
  features: [pos, position]
  window: 256
  hidden_size: 512
  dropout: 0.1
training:
  epochs: 8
  patience: null
  batch_tokens: 2000
  learning_rate: 0.001
  pretrained_learning_rate: 0.00006
  weight_decay: 0.01
