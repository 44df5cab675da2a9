"""Several fits side by side: groups, movers, sensitivity, findings and advice."""
