"""All code that a verdict rests on. It computes with integers, and imports nothing else of cubecut.

The files here are the core. Each of `planes`, `widths` and `networks` is one subject, and begins
with its `claims`. docs/certificates.md has a reading list for each kind of certificate.
"""
