"""The catalogue: each entry turns responses and options into what the engine fits."""
