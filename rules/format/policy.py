"""The policy's `format` section."""

from rules.policy.section import GateSection, PresetValues


class FormatPolicy(GateSection):
    pass


PRESETS: PresetValues = {}
