"""Asks a model which tests prove the rules that no id covers. Only this folder knows pydantic-ai."""

from scanners.matching.model.matcher import Match, Matcher, Memo, ModelError

__all__ = ["Match", "Matcher", "Memo", "ModelError"]
