"""Pretrained weights: where their publishers keep them, and how they get here once."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pictaxa.errors import PictaxaError
from pictaxa.progress import log, task
from pictaxa.storage import cache_folder

TENSORS = "model.safetensors"
TOKENIZER = "tokenizer.json"


@dataclass(frozen=True)
class Weights:
    """One revision of a repository on huggingface.co."""

    repository: str
    revision: str
    files: Mapping[str, tuple[int, str]]
    """The size and SHA-256 of each file that we use."""
    width: int
    outliers: tuple[int, ...] = ()
    """The blocks, counted from 0, whose last layer does not survive int8."""

    @property
    def name(self) -> str:
        return self.repository.rpartition("/")[2]

    @property
    def fingerprint(self) -> str:
        return self.files[TENSORS][1][:12]

    def fetch(self, file: str) -> Path:
        """A checked copy: from the folder that PICTAXA_MODELS names, from a cache, or else from the network."""
        ours = cache_folder() / f"{self.name}-{self.fingerprint}-{file}"
        if ours.exists():
            return ours
        if local := self._local(file):
            return local

        from filelock import FileLock
        from huggingface_hub import try_to_load_from_cache

        theirs = try_to_load_from_cache(self.repository, file, revision=self.revision)
        if isinstance(theirs, str) and self._is_genuine(Path(theirs), file):
            return Path(theirs)
        with FileLock(f"{ours}.lock"):
            if not ours.exists():
                self._download(file, Path(f"{ours}.part")).replace(ours)
        return ours

    def _local(self, file: str) -> Path | None:
        folder = os.environ.get("PICTAXA_MODELS")
        if not folder:
            return None
        path = next((path for path in (Path(folder, self.name, file), Path(folder, file)) if path.is_file()), None)
        if path is None or not self._is_genuine(path, file):
            cause = f"{path} is not {file} of {self.repository}" if path else f"there is no {self.name}/{file} in it"
            raise PictaxaError(
                f"PICTAXA_MODELS names {folder}, but {cause}. Put {self._url(file)} into "
                f"{Path(folder, self.name)}, or unset PICTAXA_MODELS to have it downloaded."
            )
        return path

    def _download(self, file: str, part: Path) -> Path:
        """Continues from whatever an interrupted download left in `part`."""
        size = self.files[file][0]
        have = part.stat().st_size if part.exists() else 0
        log.info(f"Downloading {file} of {self.repository} ({size / 1e6:,.0f} MB). This happens once.")
        try:
            if have < size:
                _append(self._url(file), part, have, size)
        except Exception as error:  # which types the hub's client raises depends on its version
            raise PictaxaError(
                f"Could not download {self.repository} ({str(error).partition(chr(10))[0] or type(error).__name__}). "
                "Connect to the network and run this again: the download goes on where it stopped. Without a "
                f"network, copy {self._url(file)} into a folder named {self.name} and set PICTAXA_MODELS to the "
                "folder above it, or learn with --recipe classic, which needs no download."
            ) from None
        if not self._is_genuine(part, file):
            part.unlink()
            raise PictaxaError(f"The download of {self.repository} arrived damaged. Run this again to fetch it anew.")
        return part

    def _is_genuine(self, path: Path, file: str) -> bool:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest() == self.files[file][1]

    def _url(self, file: str) -> str:
        from huggingface_hub import hf_hub_url

        return hf_hub_url(self.repository, file, revision=self.revision)


def _append(url: str, part: Path, have: int, size: int) -> None:
    """The hub's own `hf_hub_download` discards a partial file, and so starts a large download from zero."""
    from huggingface_hub import constants, get_session

    headers = {"Range": f"bytes={have}-"} if have else {}
    timeout = constants.HF_HUB_DOWNLOAD_TIMEOUT
    with get_session().stream("GET", url, headers=headers, follow_redirects=True, timeout=timeout) as response:
        response.raise_for_status()
        kept = have if response.status_code == 206 else 0
        with part.open("ab" if kept else "wb") as stream, task("Downloading", size - kept, "B") as advance:
            for chunk in response.iter_bytes():
                advance(stream.write(chunk))


DINOV2_SMALL = Weights(
    "facebook/dinov2-small",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    {TENSORS: (88249960, "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1")},
    width=384,
)
DINOV2_BASE = Weights(
    "facebook/dinov2-base",
    "f9e44c814b77203eaa57a6bdbbd535f21ede1415",
    {TENSORS: (346345912, "d73036b56966966d07975d696bde331762f37297e2f095de8cea0040c3aa0841")},
    width=768,
    outliers=(8, 11),
)
SIGLIP2 = Weights(
    "google/siglip2-base-patch16-224",
    "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    {
        TENSORS: (1500800904, "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b"),
        TOKENIZER: (34363039, "cb9140fae3ac5122c972d37adf83e1248471a38147ad76f8215c8872c6fd8322"),
    },
    width=768,
    outliers=(5, 9, 10, 11),
)
