"""Certificates and their checker. The format is specified in docs/certificates.md.

This package computes with integers only and imports nothing else of cubecut. To audit it, read
`cube`, `statement` and `checker`, then one module of `evidence` for each kind of evidence.
"""

from cubecut.proofs.certificate import Certificate
from cubecut.proofs.checker import Verdict, check
from cubecut.proofs.fields import MalformedCertificate
from cubecut.proofs.statement import Restriction

__all__ = ["Certificate", "MalformedCertificate", "Restriction", "Verdict", "check"]
