"""Times every feature beside its peers, and writes docs/performance.md: python -m benchmarks"""
