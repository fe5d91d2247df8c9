"""The unfinished output of a job, kept in OUT.partial/ so that the job can go on after it was stopped or killed."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO

from causal_tagger.errors import InputError, log
from causal_tagger.formats.folders import UNFINISHED
from causal_tagger.formats.saving import replacing

SAVE_SECONDS = 1.0


@dataclass(slots=True)
class Summary:
    """What a job has done, over all its sittings."""

    articles: int = 0
    spans: int = 0
    problems: int = 0
    """Bad records, and files that could not be read to the end. Each was logged and skipped."""
    entries: int = 0
    """Records read, with the bad ones and the pages that are no articles."""


class Spool:
    """Tagged records, and a note of how many of their bytes answer for how much of the input."""

    def __init__(self, records: IO[bytes], note: Path, job: dict[str, str]) -> None:
        self.records, self.summary = records, Summary()
        self._note, self._job = note, job
        self._saved_at = -SAVE_SECONDS

    def restore(self) -> None:
        """Go back to the last note. What was written after it, perhaps half a line, is tagged again."""
        afresh = "leave out --resume to start afresh"
        try:
            saved = json.loads(self._note.read_bytes())
            changed = [name for name, value in self._job.items() if saved["job"][name] != value]
            self.summary, size = Summary(**saved["summary"]), saved["bytes"]
            if not 0 <= size <= self.records.seek(0, os.SEEK_END):
                raise ValueError(size)
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{self._note.parent} is damaged; {afresh}") from None
        if changed:
            raise InputError(f"{self._note.parent} was begun with different {' and '.join(changed)}; {afresh}")
        self.records.truncate(size)
        self.records.seek(size)
        log.info("Resuming after %s articles", f"{self.summary.articles:,}")

    def save(self, *, now: bool = False) -> None:
        """Call it whenever the records and the summary agree."""
        if now or time.monotonic() - self._saved_at >= SAVE_SECONDS:
            self.records.flush()
            os.fsync(self.records.fileno())  # the note must never reach the disk before what it vouches for
            note = {"job": self._job, "summary": asdict(self.summary), "bytes": self.records.tell()}
            with replacing(self._note) as draft:
                draft.write_text(json.dumps(note), encoding="utf-8")
            self._saved_at = time.monotonic()


@contextmanager
def work_folder(output: Path) -> Iterator[Path]:
    """OUT.partial/, which no other job can take until the block ends. It goes if nothing is left in it."""
    from filelock import FileLock, Timeout

    folder = output.with_name(output.name + UNFINISHED)
    folder.mkdir(0o700, parents=True, exist_ok=True)  # the output that it will replace may be private
    try:
        held = FileLock(folder / "lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"another job is writing {output}; wait for it, or choose another output") from None
    try:
        with held:
            yield folder
    finally:
        with suppress(OSError):
            if not any(path.name != "lock" for path in folder.iterdir()):
                (folder / "lock").unlink(missing_ok=True)
                folder.rmdir()


@contextmanager
def spooling(output: Path, job: dict[str, str], *, resume: bool) -> Iterator[Spool]:
    """The spool is removed when the block succeeds, and kept when it fails with some work done."""
    with work_folder(output) as folder:
        note, records = folder / "progress.json", folder / "records.unfinished"
        try:
            resumable = note.exists() and records.exists()
            if resume and not resumable:
                log.info("Nothing to resume; starting from the first record")
            elif resumable and not resume:
                log.warning("Starting afresh, in place of an unfinished job that --resume would have continued")
            if not (resume and resumable):
                note.unlink(missing_ok=True)
                records.write_bytes(b"")
            with records.open("r+b") as stream:
                spool = Spool(stream, note, job)
                if note.exists():
                    spool.restore()
                yield spool
            note.unlink(missing_ok=True)
        finally:
            for path in () if note.exists() else (records, *folder.glob(".partial-*")):
                path.unlink(missing_ok=True)
