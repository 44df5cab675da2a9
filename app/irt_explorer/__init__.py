"""The dashboard, the command line and the reports of IRT Explorer."""
