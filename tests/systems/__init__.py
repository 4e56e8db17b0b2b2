"""Real systems, unchanged, on Dewar and beside HotSpot. See docs/real-systems.md."""
