"""What the annotation sites and the service share: listening, guarding, and serving a page's files."""
