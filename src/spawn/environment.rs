//! What is taken out of an agent's environment.

/// Variables that must not reach an agent from whoever started planwave.
pub(super) const NOT_INHERITED: &[&str] = &[
    // An agent CLI that finds these behaves as another's child, or refuses to start.
    "CLAUDECODE",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_SSE_PORT",
    "CODEX_SANDBOX",
    "CODEX_SANDBOX_NETWORK_DISABLED",
    "CODEX_THREAD_ID",
    "GEMINI_CLI",
    "OPENCODE",
    "OPENCODE_PID",
    // Inside a git hook, these would lead the agent's git out of its worktree.
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_WORK_TREE",
    // The server's key, and what belongs to an agent that started us.
    "PLANWAVE_TOKEN",
    "PLANWAVE_AGENT",
    "PLANWAVE_ATTEMPT",
    "PLANWAVE_EFFORT",
    "PLANWAVE_MCP_CONFIG",
    "PLANWAVE_MODEL",
    "PLANWAVE_PLAN",
    "PLANWAVE_READ_ONLY",
    "PLANWAVE_TASK",
    "PLANWAVE_TOOLS",
];
