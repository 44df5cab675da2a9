"""From a rating model to what the engine fits."""
