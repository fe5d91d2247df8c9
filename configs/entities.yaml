# Any label set on text with no titles, such as named entities. Give the corpus with --corpus.
split: {train: all}
text: {mask_title: false, remove_parentheses: false}
model:
  shared: true
  head: crf
  features: [pos, characters]
  hidden_size: 192
  dropout: 0.4
training:
  epochs: 12
  learning_rate: 0.004
