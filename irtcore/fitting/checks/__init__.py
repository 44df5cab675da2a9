"""Whether a model fits: its items, their pairs, the whole test, and the same items in every group."""
