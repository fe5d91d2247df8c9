split: {train: all}
data:
  targets: votes
model:
  shared: true
  head: crf
  features: [pos, characters, position, title]
  hidden_size: 256
  layers: 2
  dropout: 0.33
  word_dropout: 0.05
  screen: 0.02
training:
  epochs: 12
  patience: null
  batch_tokens: 2000
  learning_rate: 0.003
  weight_decay: 0.01
