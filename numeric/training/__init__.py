"""Training, and the record that it leaves."""
