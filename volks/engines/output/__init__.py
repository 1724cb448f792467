"""What a coding agent prints: what it does, what it spent, and how it ended."""

from volks.engines.output.reader import OutputReader as OutputReader
