"""`make gpu`: check and time both model families on one CUDA GPU, with random weights."""
