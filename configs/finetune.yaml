# What `train --from MODEL` runs for a BiLSTM. It suits about a hundred articles; the network is the parent's.
data:
  targets: votes
split: {train: all}
parent:
  replay: 200  # starter articles that the parent labels, so that what it knew stays
training:
  epochs: 8
  patience: null
  batch_tokens: 1000
  learning_rate: 0.001
  pretrained_learning_rate: 0.001
