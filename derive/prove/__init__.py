"""The prover, the independent evaluator, counterexamples and repairs."""
