"""Files of trained networks. Nothing is unpickled beyond plain tensors."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cubecut.exact.model.coding import Coding
from cubecut.exact.model.cube import natural_order
from cubecut.exact.networks.activations import DEFAULT_ACTIVATION
from cubecut.exact.networks.layered import LayeredNetwork
from cubecut.exact.networks.reading import Reading
from cubecut.exact.networks.stored import is_layered
from cubecut.formats.weights.files import READERS, binary_reader, read_written
from cubecut.numeric import LayeredRun, Network, Run
from cubecut.numeric.api.networks import network_of, reading_of, start_of
from cubecut.numeric.storage.runs import is_run, run_file, run_from_json
from cubecut.proofs import MalformedCertificate
from cubecut.proofs.checker.networks.target import Target
from cubecut.runtime.errors import BadInput
from cubecut.runtime.files import PathLike, reading

SUFFIXES = (".json", *READERS)


@dataclass(frozen=True)
class NetworkFile:
    """`run` is set if the file was a saved run, whose last network this is.

    `network` is as `numeric.as_network` gives it, and `imported` has the weights as stored.
    `activation` is the file's own. `assumed_activation` says that neither the caller, nor the file,
    nor its format gave it: the format with W1 means sigmoid.
    """

    network: Network | LayeredNetwork
    run: Run | LayeredRun | None
    activation: str
    assumed_activation: bool
    imported: Reading

    @property
    def start(self) -> Run | LayeredRun | Network | LayeredNetwork:
        """What training can start from."""
        return self.run or start_of(self.imported)


def read_network(
    path: PathLike, *, activation: str | None = None, inputs: str | None = None
) -> NetworkFile:
    """From any file of a trained network that docs/inputs.md lists."""
    with reading(run_file(path)) as file:
        contents = (binary_reader(file) or read_written)(file)
        model, run = contents.model, None
        if contents.is_json:
            if not isinstance(model, dict):
                raise BadInput(
                    "a network needs the keys W1, b1, w2, b2, or layers, or a state dict's"
                )
            run = Run.of(run_from_json(model)) if is_run(model) else None
            model = run or network_in(model)
        imported = reading_of(model, activation, inputs)
        imported = replace(imported, notes=(*contents.notes, *imported.notes))
        if contents.is_json and {"architecture", "target", "claims"} <= contents.model.keys():
            network = _on_all_inputs(imported.network, contents.model["target"])
            imported = replace(imported, network=network)
        return NetworkFile(
            network_of(model, imported),
            run,
            "/".join(imported.network.activations) or activation or DEFAULT_ACTIVATION,
            imported.assumed_activation and not (contents.is_json and "W1" in model),
            imported,
        )


def network_in(document: Any) -> Any:
    """The network in a run, a certificate or a command's output; otherwise the document itself."""
    if not isinstance(document, dict):
        return document
    claims = document["claims"] if isinstance(document.get("claims"), list) else []
    parts = [
        document,
        *claims,
        *(claim.get("evidence") for claim in claims if isinstance(claim, dict)),
    ]
    built = (part["network"] for part in parts if isinstance(part, dict) and "network" in part)
    exact = ({"inputs": Coding.SIGNS} | network for network in built if _is_ours(network))
    return document["final"] if _is_ours(document.get("final")) else next(exact, document)


def _on_all_inputs(network: LayeredNetwork, stated: object) -> LayeredNetwork:
    """In the certificate of a width, the network reads the target's support alone."""
    try:
        target = Target.read(stated)
    except MalformedCertificate as error:
        raise BadInput(str(error)) from None
    if network.n != len(target.support):
        raise BadInput("its network must have as many inputs as its target's support")
    return network.among(target.support, target.n)


def _is_ours(network: object) -> bool:
    return isinstance(network, dict) and ("W1" in network or is_layered(network))


def read_checkpoints(
    paths: PathLike | Sequence[PathLike],
    *,
    activation: str | None = None,
    inputs: str | None = None,
) -> dict[int, NetworkFile]:
    """The networks in a folder, or in a list of files, by epoch.

    The epoch is the number in each file's name. If no name has one, a list counts from 0.
    """
    if isinstance(paths, Sequence) and not isinstance(paths, str):
        files = list(map(Path, paths))
    else:
        with reading(paths) as folder:
            files = [
                f
                for f in folder.iterdir()
                if f.suffix.lower() in SUFFIXES and not f.name.startswith(".")
            ]
            files.sort(key=lambda file: natural_order(file.name))
            if not files:
                raise BadInput(
                    f"the folder holds no file that ends in one of {', '.join(SUFFIXES)}"
                )
            if not any(map(_numbers, files)) and len(files) > 1:
                raise BadInput("the files' names hold no epochs; list the files in their order")
    epochs = _epochs(files)
    return {
        epoch: read_network(file, activation=activation, inputs=inputs)
        for epoch, file in zip(epochs, files, strict=True)
    }


def _numbers(file: Path) -> list[int]:
    """The number marked as the epoch, or else all whole numbers: a decimal is a loss or a score."""
    marked = re.findall(
        r"(?:epoch|(?<![a-z])ep|step|iter(?:ation)?)s?[-_= ]?([0-9]+)", file.stem.lower()
    )
    return list(
        map(int, marked[:1] or re.findall("[0-9]+", re.sub(r"[0-9]+\.[0-9]+", " ", file.stem)))
    )


def _epochs(files: list[Path]) -> Sequence[int]:
    numbers = list(map(_numbers, files))
    if not any(numbers):
        return range(len(files))
    telling = {column for column in zip(*numbers, strict=False) if len(set(column)) == len(files)}
    if len(telling) == 1 or len(files) == 1:
        return max(telling)
    odd = next((file for file, found in zip(files, numbers, strict=True) if not found), files[-1])
    raise BadInput(f"{odd}: every checkpoint's name needs its own epoch, as in epoch_200.pt")
