"""The test runner behind scripts/test. tests/README.md describes the kinds of test."""
