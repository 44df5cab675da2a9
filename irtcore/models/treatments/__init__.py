"""From a treatment of missing answers to what the engine fits."""
