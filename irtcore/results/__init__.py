"""What a design implies, and how a fit stands against a simulated truth."""
