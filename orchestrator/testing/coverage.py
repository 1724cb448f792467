"""Which lines each test ran."""

from dataclasses import dataclass, field

OUTSIDE_TESTS = ""
"""Stands for what ran while no test did, such as imports."""

Lines = dict[str, set[int]]
"""By path, from the repository's root."""


@dataclass(frozen=True)
class Coverage:
    by_test: dict[str, Lines] = field(default_factory=dict)
    tells_tests_apart: bool = True
    """If not, every line is listed under `OUTSIDE_TESTS`."""
    executable: Lines | None = None
    """The files that were measured, with their lines that can run. None where their source tells."""
    suffixes: tuple[str, ...] = ()
    """Of the files that were measured, if `executable` does not list them."""
    problem: str | None = None
    """Why nothing was measured."""

    def measures(self, path: str) -> bool:
        if self.problem:
            return False
        return path.endswith(self.suffixes) if self.executable is None else path in self.executable

    def lines_of(self, test: str) -> Lines:
        """Where tests are not told apart, those of the whole run."""
        return self.by_test.get(test if self.tells_tests_apart else OUTSIDE_TESTS, {})

    def executed(self, path: str) -> set[int]:
        return {line for lines in self.by_test.values() for line in lines.get(path, ())}
