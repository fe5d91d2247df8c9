# What `train --from MODEL` runs for an adapter or a transformer. It suits about a hundred articles.
data:
  targets: votes
split: {train: all}
parent:
  replay: 50  # starter articles that the parent labels, so that what it knew stays
training:
  epochs: 4
  patience: null
  batch_tokens: 800
  learning_rate: 0.0005
  pretrained_learning_rate: 0.0001
  saves_per_epoch: 10
