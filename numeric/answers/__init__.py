"""An inspection in words, tables and JSON. The terminal, the page and notebooks all show these."""
