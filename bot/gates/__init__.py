"""Each gate gathers its facts and asks the rules. The App, the CLI and the agent tools all call these."""
