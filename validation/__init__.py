"""Sets the sources' published results, and other programs' fits, beside ours. Run `python -m validation`."""
