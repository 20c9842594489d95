"""What a model has learnt, and how far it can be trusted."""
