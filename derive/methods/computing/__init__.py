"""Working any formula out step by step, and showing a proof in the same way."""

from derive.methods.computing.derivations import computation, proof_in_steps

__all__ = ["computation", "proof_in_steps"]
