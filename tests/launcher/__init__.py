"""Tests of whole command lines. Each `test_*` function is one test; see harness.sessions."""
