"""The inspection that a figure or a page is of."""

from cubecut.numeric import Checkpoints, Inspection
from cubecut.numeric.inspection.inside import InsideInspection
from cubecut.runtime.errors import BadInput


def inspection_in(result: object) -> Inspection:
    """That of a study, the last of some checkpoints, or the result itself."""
    found = (
        result.final if isinstance(result, Checkpoints) else getattr(result, "inspection", result)
    )
    if not isinstance(found, Inspection):
        raise BadInput(
            f"this is made of a study or an inspection, not of a {type(result).__name__}"
        )
    if isinstance(found, InsideInspection):
        raise BadInput(f"this is about a whole network, and that result is about {found.claim}")
    return found
