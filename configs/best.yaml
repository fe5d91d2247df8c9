# The default tagger's network. Most of its lead over the paper's recipe comes from distillation, which needs
# teachers and text: scripts/build_models.py adds those.
data:
  targets: votes
split: {train: all}
text: {mask_aliases: true, mend_pasted: true}
model:
  shared: true
  head: crf
  features: [pos, characters, position, title, subject]
  window: 120
  hidden_size: 224
  layers: 3
  dropout: 0.33
  word_dropout: 0.05
  screen: 0.05
  screen_by: sentence
training:
  epochs: 12
  patience: null
  batch_tokens: 1000
  learning_rate: 0.003
  pretrained_learning_rate: 0.0003
  weight_decay: 0.01
