"""Other people's schemas, made whole, valid and small enough to give to a model."""
