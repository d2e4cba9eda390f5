"""From graded samples to accuracies, intervals and significance tests."""
