"""Looking at recorded runs: comparisons, exports and reports."""
