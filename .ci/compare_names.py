"""Compares the parts of the public interface that cargo-semver-checks cannot see.

These are the names that one crate re-exports from another, the Cargo features of each crate, and
the names and signatures of the Python package. `check-interface` runs this script as

    compare_names.py RELEASE_TREE RELEASE_DOCS CURRENT_TREE CURRENT_DOCS PACKAGE...

where each DOCS folder holds rustdoc's JSON. The script prints every break, and fails if it finds one.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import griffe


@dataclass
class Version:
    """One version of the project: its source tree, and the folder of its rustdoc JSON."""

    tree: Path
    docs: Path

    def top_level_names(self, package: str) -> set[str]:
        """Returns the documented public names at the root of a crate, re-exports included."""
        crate = json.loads((self.docs / f"{package.replace('-', '_')}.json").read_text())
        root = crate["index"][str(crate["root"])]
        items = [crate["index"][str(number)] for number in root["inner"]["module"]["items"]]
        return {
            item["name"] or item["inner"]["use"]["name"]
            for item in items
            if item["visibility"] == "public" and "doc(hidden)" not in str(item["attrs"])
        }

    def features(self, package: str) -> set[str]:
        """Returns the Cargo features of a crate."""
        command = ["cargo", "metadata", "--no-deps", "--format-version", "1"]
        crates = json.loads(subprocess.check_output(command, cwd=self.tree))["packages"]
        return {name for crate in crates if crate["name"] == package for name in crate["features"]}

    def python_package(self) -> griffe.Object | griffe.Alias:
        """Reads the Python package from its source, without importing it."""
        return griffe.load("swarlife", search_paths=[self.tree / "python"], allow_inspection=False)


def breaks(release: Version, current: Version, packages: list[str]) -> Iterator[str]:
    """Describes each thing that the release offered and the current version does not."""
    for package in packages:
        for name in sorted(release.top_level_names(package) - current.top_level_names(package)):
            yield f"{package} no longer exports {name}"
        for name in sorted(release.features(package) - current.features(package)):
            yield f"{package} no longer has the feature {name}"
    for change in griffe.find_breaking_changes(release.python_package(), current.python_package()):
        yield change.explain()


def main() -> None:
    release_tree, release_docs, current_tree, current_docs = map(Path, sys.argv[1:5])
    release = Version(release_tree, release_docs)
    current = Version(current_tree, current_docs)
    found = list(breaks(release, current, sys.argv[5:]))
    if found:
        sys.exit("\n".join(found))


if __name__ == "__main__":
    main()
