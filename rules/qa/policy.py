"""The policy's `qa` section."""

from rules.policy.section import GateSection, PresetValues


class QaPolicy(GateSection):
    pass


PRESETS: PresetValues = {}
