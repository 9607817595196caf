"""One module for each kind of evidence. Each function returns if it is convinced, or raises."""
