//! The `mcp` module.
