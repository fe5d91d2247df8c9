"""The long-running, resumable tagging job."""
