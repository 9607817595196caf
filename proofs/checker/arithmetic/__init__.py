"""Arrays of exact integers, enclosures of real numbers made of them, and functions of those."""
