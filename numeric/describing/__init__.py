"""What a network computes, and what each of its units does. An inspection gathers these."""
