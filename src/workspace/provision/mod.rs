//! Making a new worktree able to build.
