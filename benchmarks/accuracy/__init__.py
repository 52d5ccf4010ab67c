"""How accurate AutoClassifier is, and how honest about it."""
