"""Users' files of functions, data and planes. docs/inputs.md describes them."""
