"""A certificate's evidence, rewritten for other checkers. None of this is trusted by ours."""
