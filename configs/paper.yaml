# The tagger of Hanawa et al. (2017): a BiLSTM for each relation, with a softmax over IOB2.
data:
  corpus: [starter]
  targets: agreed
split: {train: 800, dev: auto, test: auto}  # auto is 100, or a tenth of a corpus under 1,000
text: {mask_title: true, remove_parentheses: true}
vectors:
  path: bundled  # 300 dimensions
model:
  shared: false
  head: softmax
  features: []
  hidden_size: 300
  layers: 1
  # The paper does not say how it trained, so the rest is ours, chosen on the dev split.
  dropout: 0.5
  word_dropout: 0.05
training:
  epochs: 14
  patience: 5
  batch_tokens: 500
  learning_rate: 0.005
  pretrained_learning_rate: 0.001
