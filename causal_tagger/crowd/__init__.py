"""From noisy votes to agreed labels."""
