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
  dropout: 0.4
# The paper does not say how it trained, so these are ours.
training:
  epochs: 14
  patience: 4
  batch_tokens: 500
  learning_rate: 0.002
