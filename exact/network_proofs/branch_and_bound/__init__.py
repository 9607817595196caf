"""Branch and bound in doubles, which proposes the trees that the checker then judges."""
