"""The policy's `secops` section."""

from rules.policy.section import GateSection, PresetValues


class SecopsPolicy(GateSection):
    pass


PRESETS: PresetValues = {}
