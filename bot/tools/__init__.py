"""The tools that agents call, from the command line or over MCP. None has an effect unless all is well."""
