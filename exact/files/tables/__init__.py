"""Tables: text becomes a `sheet` of cells, its columns get `roles`, and `table` reads them."""
