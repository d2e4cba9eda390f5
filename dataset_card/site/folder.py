"""A site on disk: index.html and one data folder, beside whatever else the user keeps there."""

import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from zebra_cot.dataset_card.site.pictures import FILE_NAME
from zebra_cot.io.output_folders.folder import OutputFolder
from zebra_cot.io.output_folders.formats import check_format_version

FORMAT_VERSION = 1
PAGE_NAME = "index.html"
# A meta tag with this value marks the page as ours.
GENERATOR = "zebra-cot browse"
_DATA_FILE = re.compile(rf"zebra-cot-data-[0-9a-f]{{12}}/(rows-\d+\.js|search\.js|{FILE_NAME})")


class SiteFolder(OutputFolder):
    name = "site"
    writer = GENERATOR

    def foreign_files(self) -> Iterator[Path]:
        if (page := self.path / PAGE_NAME).exists():
            with page.open("rb") as file:
                head = file.read(1000).decode(errors="replace")
            if f'<meta name="generator" content="{GENERATOR}">' not in head:
                yield page
            if version := re.search(r'<meta name="format-version" content="(\d+)">', head):
                check_format_version(page, int(version[1]), FORMAT_VERSION)

    def is_entry_point(self, path: Path) -> bool:
        return path.name == PAGE_NAME

    @contextmanager
    def new_data_folder(self) -> Iterator[Path]:
        """Fill it, and write the page beside it. It has a new name, so the old site stays whole."""
        with self.locked():
            earlier = [path for path in self.path.glob("zebra-cot-data-*/*") if _is_data_file(path)]
            with self.replacing() as staging:
                (data := staging / f"zebra-cot-data-{uuid.uuid4().hex[:12]}").mkdir()
                yield data
            self.delete(earlier)


def _is_data_file(path: Path) -> bool:
    name = f"{path.parent.name}/{path.name}"
    return bool(_DATA_FILE.fullmatch(name)) and not path.parent.is_symlink()
