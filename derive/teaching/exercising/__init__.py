"""Problem sheets made from the checked derivations, and the marking of answers."""
