"""Certificates, their checker (`checker`), and exports. docs/certificates.md has the format."""

from cubecut.proofs.checker.certificate import Certificate
from cubecut.proofs.checker.core import Verdict, check
from cubecut.proofs.checker.fields import MalformedCertificate
from cubecut.proofs.checker.statement import Restriction
from cubecut.proofs.files import CheckedFile, check_file

__all__ = [
    "Certificate",
    "CheckedFile",
    "MalformedCertificate",
    "Restriction",
    "Verdict",
    "check",
    "check_file",
]
