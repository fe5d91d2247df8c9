"""The tagging service, with the graph's questions and a page for both."""
