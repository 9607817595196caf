"""Other libraries' models, read into our network."""
