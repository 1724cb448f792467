"""U:BA, which turns an intent into user stories and requirements."""

from prompts import ANALYST_SYSTEM_PROMPT
from volks.analyst.agent import AnalystVolk

__all__ = ["ANALYST_SYSTEM_PROMPT", "AnalystVolk"]
