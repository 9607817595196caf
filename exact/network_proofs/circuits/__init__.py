"""Few hidden units that are right on every input by themselves, and the same in integers."""
