"""What is done with spans, each written once: IOB2, overlap, choosing among candidates, matching against gold."""
